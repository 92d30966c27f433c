import { useMutation } from "@connectrpc/connect-query";
import { Button, Group, Stack, Text } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { hasReason, refusal, refusalOf } from "#api/refusal";
import { type SignIn, SignInPhase, SignInService } from "#proto/errand/site/v1/sign_in_service";
import { Empty } from "../shared/empty.tsx";
import { Loading } from "../shared/loaded.tsx";
import { Problem } from "../shared/problem.tsx";
import { PageDialog } from "./page-dialog.tsx";
import { RemotePage } from "./remote-page.tsx";
import { useLiveView } from "./use-live-view.ts";

interface LiveViewProps {
  /** From StartSignIn. */
  id: string;
  /** Shown under the outcome, once the sign-in is over. */
  afterwards: ReactNode;
  /** Says better than "signed out" why this browser cannot watch. */
  linkError?: unknown;
}

/** The outcome takes the place of whatever had the focus. It is no button, as the owner may still be typing. */
const takesFocus = {
  tabIndex: -1,
  style: { outline: "none" },
  ref: (outcome: HTMLElement | null) => outcome?.focus(),
};

/** The isolated browser, with the owner at its controls. It fills the height that it is given. */
export function LiveView({ id, afterwards, linkError }: LiveViewProps) {
  const view = useLiveView(id);
  const confirm = useMutation(SignInService.method.confirmSignIn);
  const cancel = useMutation(SignInService.method.cancelSignIn);
  const hasKeyboard = useMediaQuery("(pointer: fine)");
  const { signIn, lost } = view;
  const obstacle = signIn?.failure && refusalOf(signIn.failure);

  // A refusal is about the page that was on show.
  const origin = signIn?.origin;
  const { reset } = confirm;
  useEffect(() => (origin ? reset : undefined), [origin, reset]);

  if (lost || signIn?.phase === SignInPhase.FAILED) {
    return (
      <Stack align="center" py="xl" {...takesFocus}>
        <Problem error={lost ? (linkError ?? lost) : obstacle} offersStep={false} />
        {afterwards}
      </Stack>
    );
  }
  if (!signIn) return <Loading />;
  if (signIn.phase === SignInPhase.SIGNED_IN) return <Success {...{ signIn, afterwards }} />;

  const isUnclear = hasReason(obstacle, "SIGN_IN_UNCLEAR");
  const isLive = signIn.phase >= SignInPhase.LIVE;
  const error = view.inputError ?? cancel.error ?? inOwnersWords(confirm.error);
  return (
    <Stack gap="xs" flex={1} mih={0}>
      <RemotePage {...view} signIn={signIn} />
      {signIn.dialog && (
        <PageDialog key={signIn.dialog.number} signIn={signIn} dialog={signIn.dialog} />
      )}
      <Problem error={error ?? (!isUnclear && obstacle)} offersStep={false} />
      <Group justify="space-between" gap="xs">
        <Text size="sm" c="dimmed" role="status" flex="1 1 18rem">
          {isUnclear
            ? "Errand cannot tell whether this worked. Confirm if it did."
            : hintOf(signIn, hasKeyboard)}
        </Text>
        <Group gap="xs" ml="auto">
          <Button
            variant="default"
            loading={cancel.isPending}
            onClick={() => cancel.mutate({ id })}
          >
            Cancel
          </Button>
          <Button
            disabled={!isLive || !!signIn.dialog}
            loading={confirm.isPending}
            onClick={() => view.drained().then(() => confirm.mutate({ id }))}
          >
            I'm signed in
          </Button>
        </Group>
      </Group>
    </Stack>
  );
}

function Success({ signIn: { site }, afterwards }: { signIn: SignIn; afterwards: ReactNode }) {
  const who = site?.account ? `Signed in as ${site.account}.` : "Signed in.";
  return (
    <div role="status" {...takesFocus}>
      <Empty
        icon={CircleCheck}
        title={`${site?.name} is ready`}
        description={`${who} Your tasks can read it now.`}
      >
        {afterwards}
      </Empty>
    </div>
  );
}

function hintOf({ phase, dialog }: SignIn, hasKeyboard: boolean): string {
  if (dialog) return "The page is waiting for your answer.";
  if (phase === SignInPhase.CHECKING) return "Checking whether you are signed in…";
  if (phase === SignInPhase.LIVE) {
    const wayOut = hasKeyboard ? " Escape frees the keyboard." : "";
    return `Errand keeps nothing that you type, and no model sees it.${wayOut}`;
  }
  return "Starting the browser. If a task is using this site, it finishes first…";
}

/** The service words this refusal for an imported file. */
function inOwnersWords(error: unknown): unknown {
  return hasReason(error, "SIGN_IN_NEEDED")
    ? refusal("SIGN_IN_NEEDED", "The site does not show you as signed in yet. Carry on above.")
    : error;
}

import { useMutation } from "@connectrpc/connect-query";
import { Button, Modal, Stack } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { useCallback, useEffect } from "react";
import { SignInService } from "#proto/errand/site/v1/sign_in_service";
import { partingTransport } from "../session/api.ts";
import { Loading } from "../shared/loaded.tsx";
import { onDemand } from "../shared/on-demand.tsx";
import { Problem } from "../shared/problem.tsx";

const LiveView = onDemand(async () => (await import("./live-view.tsx")).LiveView);

/** For any screen: call `start` with a site's id, and spread the result on a `SignInDialog`. */
export function useSignIn() {
  const starting = useMutation(SignInService.method.startSignIn);
  const { mutate: cancel } = useMutation(SignInService.method.cancelSignIn, {
    transport: partingTransport,
  });
  const { mutate: start } = starting;
  const signIn = starting.data?.signIn;
  const id = signIn?.id;
  // A view keeps tasks from its site, so it ends with its dialog: by Close, Back or a closing tab.
  // Cancelling a sign-in that is over changes nothing.
  useEffect(() => {
    if (!id) return;
    const end = () => cancel({ id });
    addEventListener("pagehide", end);
    return () => {
      removeEventListener("pagehide", end);
      end();
    };
  }, [id, cancel]);
  return {
    opened: !starting.isIdle,
    error: starting.error,
    signIn,
    start: useCallback((site: string) => start({ site }), [start]),
    close: starting.reset,
  };
}

export function SignInDialog({ opened, error, signIn, close }: ReturnType<typeof useSignIn>) {
  const isSmall = useMediaQuery("(max-width: 48em), (max-height: 36em)");
  return (
    <Modal
      opened={opened}
      transitionProps={{ exitDuration: 0 }}
      title={signIn ? `Sign in to ${signIn.site?.name}` : "Sign in"}
      onClose={close}
      fullScreen={isSmall}
      size={1100}
      closeOnEscape={false}
      closeOnClickOutside={false}
    >
      <Stack h={isSmall ? "calc(100dvh - 5rem)" : "calc(90dvh - 5rem)"} pt={2}>
        <Problem error={error} />
        {signIn ? (
          <LiveView id={signIn.id} afterwards={<Button onClick={close}>Done</Button>} />
        ) : (
          !error && <Loading />
        )}
      </Stack>
    </Modal>
  );
}

import { createClient } from "@connectrpc/connect";
import { Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle, useWindowEvent } from "@mantine/hooks";
import { SignInService } from "#proto/errand/site/v1/sign_in_service";
import { partingTransport } from "../session/api.ts";
import { Brand } from "../shared/brand.tsx";
import { LiveView } from "./live-view.tsx";

const parting = createClient(SignInService, partingTransport);

/** Where the link of `errand site login` leads. It opens nothing else, so it has no navigation. */
export function SignInPage({ id, linkError }: { id: string; linkError: unknown }) {
  useDocumentTitle("Live sign-in · Errand");
  // A view keeps tasks from its site. If this call is lost, the view still ends once it has been left for long.
  useWindowEvent("pagehide", () => {
    parting.cancelSignIn({ id, unlessReopened: true }).catch(() => {});
  });
  return (
    <Stack component="main" h="100dvh" maw={1200} mx="auto" p="sm" gap="sm">
      <Group justify="space-between">
        <Brand />
        <Title order={1} size="h3" c="dimmed">
          Live sign-in
        </Title>
      </Group>
      <LiveView
        id={id}
        linkError={linkError}
        afterwards={<Text size="sm">You can close this tab.</Text>}
      />
    </Stack>
  );
}

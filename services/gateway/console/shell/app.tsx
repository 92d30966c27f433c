import { useQuery } from "@connectrpc/connect-query";
import { Anchor, Text } from "@mantine/core";
import { Link, Route, Switch } from "wouter";
import { hasReason } from "#api/refusal";
import { SessionService } from "#proto/errand/session/v1/session_service";
import { readKey } from "../session/session-key.ts";
import { SignedOut } from "../session/signed-out.tsx";
import { Loading } from "../shared/loaded.tsx";
import { onDemand } from "../shared/on-demand.tsx";
import { Page } from "../shared/page.tsx";
import { Problem } from "../shared/problem.tsx";
import { Standalone } from "../shared/standalone.tsx";
import { ConfinementWarning } from "./confinement-warning.tsx";
import { CrashGuard } from "./crash-guard.tsx";
import { screens } from "./screens.ts";
import { Shell } from "./shell.tsx";

const SignInPage = onDemand(async () => (await import("../live-view/sign-in-page.tsx")).SignInPage);

export function App({ linkError }: { linkError: unknown }) {
  return (
    <CrashGuard>
      <Switch>
        <Route path="/sign-in/:id">
          {({ id }) => <SignInPage id={id} linkError={linkError} />}
        </Route>
        <Route>
          <Console linkError={linkError} />
        </Route>
      </Switch>
    </CrashGuard>
  );
}

function Console({ linkError }: { linkError: unknown }) {
  const { data, error, refetch } = useQuery(SessionService.method.getSession, {});
  if (hasReason(error, "UNAUTHENTICATED")) return <SignedOut linkError={linkError} />;
  // A browser with a key is nearly always signed in, so its screen reads its data meanwhile.
  if (!data && !error && !readKey()) return <Loading />;
  if (!data && error) {
    return (
      <Standalone title="The console could not start">
        <Problem error={error} retry={refetch} />
      </Standalone>
    );
  }
  return (
    <Shell caller={data?.caller}>
      <ConfinementWarning warning={data?.confinementWarning ?? ""} />
      <CrashGuard>
        <Switch>
          {screens.map(({ path, component: Screen }) => (
            <Route key={path} path={path}>
              <Screen />
            </Route>
          ))}
          <Route component={NotFound} />
        </Switch>
      </CrashGuard>
    </Shell>
  );
}

function NotFound() {
  return (
    <Page title="No such page">
      <Text>
        Check the address, or{" "}
        <Anchor component={Link} href="/" underline="always">
          go to the inbox
        </Anchor>
        .
      </Text>
    </Page>
  );
}

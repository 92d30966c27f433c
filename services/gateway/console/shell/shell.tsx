import { useMutation } from "@connectrpc/connect-query";
import {
  ActionIcon,
  Group,
  Text,
  UnstyledButton,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { LogOut, Moon, Sun } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import type { Caller } from "#proto/errand/common/v1/caller";
import { SessionService } from "#proto/errand/session/v1/session_service";
import { forgetKey } from "../session/session-key.ts";
import { Brand } from "../shared/brand.tsx";
import { Problem } from "../shared/problem.tsx";
import { screens } from "./screens.ts";
import classes from "./shell.module.css";

/** The frame around every screen. Its navigation is a sidebar, and a tab bar on a phone. */
export function Shell({ caller, children }: { caller?: Caller; children: ReactNode }) {
  const [path] = useLocation();
  const main = useFocusOnArrival(path);
  const signOut = useMutation(SessionService.method.closeSession, {
    onSuccess() {
      forgetKey();
      // A fresh document holds nothing of what was read.
      location.assign("/");
    },
  });
  return (
    <div className={classes.shell}>
      <header className={classes.header}>
        <a href="#main" className={classes.skip}>
          Skip to content
        </a>
        <Brand />
        <Group gap="xs" wrap="nowrap" miw={0}>
          <Text size="sm" c="dimmed" truncate>
            {caller?.principal}
          </Text>
          <SchemeButton />
          <ActionIcon
            variant="default"
            size="lg"
            aria-label="Sign out"
            title="Sign out"
            onClick={() => signOut.mutate({})}
          >
            <LogOut size={18} />
          </ActionIcon>
        </Group>
      </header>
      <Navigation />
      {/* This is what scrolls, so each screen gets its own, and opens at its top. */}
      <main key={path} ref={main} id="main" tabIndex={-1} className={classes.main}>
        <Problem error={signOut.error} />
        {children}
      </main>
    </div>
  );
}

/** A link that goes away with its screen would leave the keyboard at the top of the document. */
function useFocusOnArrival(path: string) {
  const ref = useRef<HTMLElement>(null);
  const lastPath = useRef(path);
  useEffect(() => {
    if (path !== lastPath.current && document.activeElement === document.body) ref.current?.focus();
    lastPath.current = path;
  }, [path]);
  return ref;
}

function Navigation() {
  const [here] = useLocation();
  return (
    <nav className={classes.nav} aria-label="Screens">
      {screens.map(
        ({ path, nav }) =>
          nav && (
            <UnstyledButton
              key={path}
              component={Link}
              href={path}
              className={classes.link}
              aria-current={`${here}/`.startsWith(`${path}/`) ? "page" : undefined}
            >
              <nav.icon size={20} />
              {nav.label}
              {nav.count && (
                <span className={classes.count}>
                  <nav.count />
                </span>
              )}
            </UnstyledButton>
          ),
      )}
    </nav>
  );
}

function SchemeButton() {
  // The default adds a style element with no nonce, which the content security policy refuses.
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon
      variant="default"
      size="lg"
      aria-label={`Use the ${other} theme`}
      title={`Use the ${other} theme`}
      onClick={() => setColorScheme(other)}
    >
      {other === "dark" ? <Moon size={18} /> : <Sun size={18} />}
    </ActionIcon>
  );
}

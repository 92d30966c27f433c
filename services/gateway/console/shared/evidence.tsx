import { Text, ThemeIcon } from "@mantine/core";
import { ScanEye } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./evidence.module.css";

/** What the browser saw, set apart from what a model says. */
export function Evidence({
  title,
  label = "Follow result",
  children,
}: {
  title: string;
  label?: string;
  children: ReactNode;
}) {
  return (
    <section aria-label={label} className={classes.evidence}>
      <ThemeIcon variant="light" radius="xl" size={34}>
        <ScanEye size={18} />
      </ThemeIcon>
      <div>
        <Text size="xs" c="dimmed">
          {title}
        </Text>
        {children}
      </div>
    </section>
  );
}

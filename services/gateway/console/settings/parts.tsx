import { Button, Code, CopyButton, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Dialog } from "../shared/dialog.tsx";
import { FormDialog } from "../shared/form-dialog.tsx";

interface IntroProps {
  /** The label of the button that adds one. */
  add: string;
  dialog(close: () => void): ReactNode;
  children: ReactNode;
}

/** What a list is for, beside the way to add to it. */
export function Intro({ add, dialog, children }: IntroProps) {
  const [adding, setAdding] = useState(false);
  return (
    <Group justify="space-between" gap="sm">
      <Text size="sm" c="dimmed" flex="1 1 16rem">
        {children}
      </Text>
      <Button leftSection={<Plus size={16} />} onClick={() => setAdding(true)}>
        {add}
      </Button>
      {adding && dialog(() => setAdding(false))}
    </Group>
  );
}

export function Card(props: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={props.title} withBorder p="md">
      <Stack gap="xs">
        <Group justify="space-between" gap="xs">
          <Title order={2}>{props.title}</Title>
          {props.aside}
        </Group>
        {props.children}
      </Stack>
    </Paper>
  );
}

interface ConfirmedProps {
  action: string;
  /** What the action is done to. */
  name: string;
  mutation: { isPending: boolean; error: unknown; reset(): void };
  onConfirm(): void;
  /** Shown in the question, and so looked up only once it is asked. */
  warning?: ReactNode;
  /** What will follow from it. */
  children: ReactNode;
}

/** A button that asks first. Its card goes, and the question with it, once the thing is gone. */
export function Confirmed({
  action,
  name,
  mutation,
  onConfirm,
  warning,
  children,
}: ConfirmedProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button size="xs" variant="default" onClick={() => setAsking(true)}>
        {action}
      </Button>
      {asking && (
        <FormDialog
          title={`${action} ${name}?`}
          action={action}
          destructive
          mutation={mutation}
          onSubmit={onConfirm}
          onClose={() => {
            mutation.reset();
            setAsking(false);
          }}
        >
          <Text size="sm">{children}</Text>
          {warning}
        </FormDialog>
      )}
    </>
  );
}

export function ShownOnce(props: { title: string; secret: string; use: string; onClose(): void }) {
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <Stack>
        <Text size="sm">{props.use} Copy it now: it is never shown again.</Text>
        <Code p="xs" style={{ userSelect: "all", overflowWrap: "anywhere" }}>
          {props.secret}
        </Code>
        <Group justify="end" gap="xs">
          <CopyButton value={props.secret}>
            {({ copied, copy }) => (
              <Button variant="default" onClick={copy} data-autofocus>
                {copied ? "Copied" : "Copy"}
              </Button>
            )}
          </CopyButton>
          <Button onClick={props.onClose}>Done</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

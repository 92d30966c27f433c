import { Button, Group, Stack } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import { Dialog } from "./dialog.tsx";
import { Form } from "./form.tsx";
import { Problem } from "./problem.tsx";

interface FormDialogProps {
  title: string;
  /** The label of the button that does it. */
  action: string;
  destructive?: boolean;
  mutation: { isPending: boolean; error: unknown };
  /** Set where closing the dialog stops its call. Any other stays open until the call is answered. */
  stopsOnClose?: boolean;
  onSubmit(): void;
  onClose(): void;
  children: ReactNode;
}

/** A question or a short form. After a refusal it stays open, with what was typed. */
export function FormDialog({ mutation, onClose, ...props }: FormDialogProps) {
  const submit = useRef<HTMLButtonElement>(null);
  // A refusal appears above the buttons, which may be far below the field in focus.
  useEffect(() => {
    if (mutation.error) submit.current?.scrollIntoView({ block: "nearest" });
  }, [mutation.error]);
  const isHeld = mutation.isPending && !props.stopsOnClose;
  return (
    <Dialog title={props.title} onClose={() => isHeld || onClose()}>
      <Form isPending={mutation.isPending} onSubmit={props.onSubmit}>
        <Stack>
          {props.children}
          <Problem error={mutation.error} />
          <Group justify="end" gap="xs">
            <Button variant="default" disabled={isHeld} onClick={onClose}>
              Cancel
            </Button>
            <Button
              ref={submit}
              type="submit"
              color={props.destructive ? "red.9" : undefined}
              loading={mutation.isPending}
            >
              {props.action}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Dialog>
  );
}

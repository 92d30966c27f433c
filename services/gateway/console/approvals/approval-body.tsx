import { List, Stack, Text } from "@mantine/core";
import { assertDefined } from "#api/assert-defined";
import { stepsOf } from "#policy/plan-steps";
import type { BrowserAction } from "#proto/errand/approval/v1/action";
import type { Approval } from "#proto/errand/approval/v1/approval_service";
import { whyLoadAsks } from "#wording/describe-action";
import { notesOnStep, summariseMove } from "#wording/describe-plan";
import { printable } from "#wording/printable";
import { ApprovalPicture } from "./approval-picture.tsx";
import { FileChange } from "./file-change.tsx";
import { TaskChange } from "./task-change.tsx";

/** All that an approval allows, below its one-line summary. */
export function ApprovalBody({ approval }: { approval: Approval }) {
  return (
    <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
      <Detail approval={approval} />
      {approval.hasPicture && <ApprovalPicture id={approval.id} />}
    </Stack>
  );
}

function Detail({ approval: { action, sites } }: { approval: Approval }) {
  const { tool, detail } = assertDefined(action);
  switch (detail.case) {
    case "browser":
      return (
        <>
          <Place {...detail.value} />
          <Steps action={detail.value} />
        </>
      );
    case "load":
      return (
        <>
          <Place {...detail.value} />
          <Text size="sm">{whyLoadAsks}</Text>
        </>
      );
    case "file":
      return <FileChange tool={tool} change={detail.value} />;
    case "task":
      return <TaskChange change={detail.value} sites={sites} />;
    default:
      return null;
  }
}

function Place({ account, url }: { account: string; url: string }) {
  return <Text size="sm">{printable(account ? `As ${account}, at ${url}` : `At ${url}`)}</Text>;
}

/** Numbered as the marks in the picture are. The summary has told a lone step already. */
function Steps({ action }: { action: BrowserAction }) {
  const steps = stepsOf(action);
  const notes = (index: number) =>
    notesOnStep(action, index).map((note) => (
      <Text key={note} size="sm" c="dimmed">
        {printable(note)}.
      </Text>
    ));
  if (steps.length === 1 && steps[0]?.confirm === undefined) return <div>{notes(0)}</div>;
  return (
    <List type="ordered" start={action.stepsBefore + 1} size="sm" spacing={4}>
      {steps.map((step, index) => (
        <List.Item key={index}>
          {printable(summariseMove(step)).replace(/^./, (letter) => letter.toUpperCase())}
          {notes(index)}
        </List.Item>
      ))}
    </List>
  );
}

import { Text } from "@mantine/core";
import { assertDefined } from "#api/assert-defined";
import type { TaskChange as Change } from "#proto/errand/approval/v1/action";
import type { Site } from "#proto/errand/site/v1/site_service";
import type { TaskDefinition } from "#proto/errand/task/v1/task";
import { printable } from "#wording/printable";
import { describeCadence } from "#wording/task-words";
import { Preview } from "./preview.tsx";
import { describeAuthority } from "./task-authority.ts";

const contentOf = ({ name, cadence, instruction }: TaskDefinition) => ({
  Name: name,
  When: describeCadence(cadence),
  Instruction: instruction,
});

/** What differs in a task, or all of one that is not being edited, and then the authority that it has. */
export function TaskChange({ change, sites }: { change: Change; sites: Site[] }) {
  const { before, after } = change;
  const task = assertDefined(after ?? before);
  const old: Partial<Record<string, string>> = before && after ? contentOf(before) : {};
  const isEdit = "Name" in old;
  // The card's sentence has given the name.
  const shown = Object.entries(contentOf(task)).filter(([part, text]) =>
    isEdit ? old[part] !== text : part !== "Name",
  );
  return (
    <>
      {shown.map(([part, text]) => (
        <Preview key={part} caption={part} before={old[part]} text={text} />
      ))}
      <Text size="sm">
        {isEdit && "The rest stays as it is. "}
        {printable(describeAuthority(task, sites))}
      </Text>
    </>
  );
}

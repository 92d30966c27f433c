import { createClient } from "@connectrpc/connect";
import { useQuery } from "@connectrpc/connect-query";
import { Alert, Button, Group, Paper, SimpleGrid, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { GitMerge } from "lucide-react";
import { useLocation, useParams } from "wouter";
import { assertDefined } from "#api/assert-defined";
import { tolerate } from "#api/refusal";
import type { Task, TaskDefinition } from "#proto/errand/task/v1/task";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { transport } from "../../session/api.ts";
import { keepDrafts } from "../../shared/kept-drafts.ts";
import { Loaded } from "../../shared/loaded.tsx";
import { Page } from "../../shared/page.tsx";
import { fieldLabels, useFieldWords } from "../field-words.ts";
import { ChoicesAhead } from "./choices-ahead.ts";
import { applyDraft, type Draft, differences, type Field, merge, toDraft } from "./draft.ts";
import { TaskForm } from "./task-form.tsx";
import { homeZone } from "./timing.ts";

const tasks = createClient(TaskService, transport);

export function EditTask() {
  const { id = "" } = useParams();
  const query = useQuery(TaskService.method.getTask, { task: id });
  // The form starts from what is saved now, and not from what an earlier screen read.
  const fresh = { ...query, data: query.isFetchedAfterMount ? query.data : undefined };
  return (
    <Page title="Edit task">
      <ChoicesAhead />
      <Loaded query={fresh}>{({ task }) => <Editor task={assertDefined(task)} />}</Loaded>
    </Page>
  );
}

interface Editing {
  /** The revision that the draft is an edit of. Only a refused save moves it. */
  base: Task;
  draft: Draft;
  /** What has been sent as an edit of `base`, with no word that it was saved. */
  attempts: TaskDefinition[];
  overlap?: { taken: Field[]; conflicts: Field[]; sent: TaskDefinition };
}

const useKept = keepDrafts<Editing>();

const draftOf = ({ definition }: Task) => toDraft(assertDefined(definition), homeZone);

const holds = (task: Task, sent: TaskDefinition) =>
  differences(draftOf(task), toDraft(sent, homeZone)).length === 0;

/** Saves an edit. If someone else's has come first, it saves nothing and returns the task as they left it. */
async function saveEdit(
  base: Task,
  sent: TaskDefinition,
  earlier: TaskDefinition[],
): Promise<Task | undefined> {
  if (earlier.length === 0 && holds(base, sent)) return undefined;
  const saved = await tasks
    .updateTask({ task: base.id, expectedRevision: base.revision, definition: sent })
    .catch(tolerate("REVISION_STALE"));
  if (saved) return undefined;
  const latest = assertDefined((await tasks.getTask({ task: base.id })).task);
  if (holds(latest, sent)) return undefined;
  // An earlier save from this form may have arrived though its answer did not.
  return earlier.some((one) => holds(latest, one)) ? saveEdit(latest, sent, []) : latest;
}

function Editor({ task }: { task: Task }) {
  const [, navigate] = useLocation();
  const {
    value,
    setValue: setEditing,
    ...kept
  } = useKept(
    task.id,
    () => ({ base: task, draft: draftOf(task), attempts: [] }),
    ({ base, draft }) => differences(draftOf(base), draft).length > 0,
  );
  const { base, draft, attempts, overlap } = value;
  const change = (fields: Partial<Draft>) =>
    setEditing((now) => ({ ...now, draft: { ...now.draft, ...fields } }));

  const save = useMutation({
    async mutationFn() {
      const sent = applyDraft(assertDefined(base.definition), draft, homeZone);
      setEditing((now) => ({ ...now, attempts: [...now.attempts, sent] }));
      const latest = await saveEdit(base, sent, attempts);
      if (!latest) {
        kept.forget();
        return navigate(`/tasks/${base.id}`);
      }
      setEditing((now) => {
        const { draft, ...fields } = merge(draftOf(now.base), now.draft, draftOf(latest));
        return { base: latest, draft, attempts: [], overlap: { ...fields, sent } };
      });
    },
  });

  function settle(field: Field, keep: "mine" | "theirs") {
    if (keep === "theirs") change({ [field]: draftOf(base)[field] });
    const rest = assertDefined(overlap).conflicts.filter((other) => other !== field);
    setEditing((now) => ({ ...now, overlap: { ...assertDefined(overlap), conflicts: rest } }));
  }

  return (
    <TaskForm
      draft={draft}
      change={change}
      save={save}
      kept={kept}
      blocked={Boolean(overlap?.conflicts.length)}
      back={`/tasks/${base.id}`}
    >
      {overlap && (
        <Overlap {...overlap} theirs={assertDefined(base.definition)} onSettle={settle} />
      )}
    </TaskForm>
  );
}

interface OverlapProps extends NonNullable<Editing["overlap"]> {
  theirs: TaskDefinition;
  onSettle(field: Field, keep: "mine" | "theirs"): void;
}

function Overlap({ taken, conflicts, sent, theirs, onSettle }: OverlapProps) {
  const wordsOf = useFieldWords();
  const side = (field: Field, keep: "mine" | "theirs", definition: TaskDefinition) => (
    <Paper withBorder p="xs" miw={0}>
      <Stack gap="xs" justify="space-between" h="100%">
        <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
          {wordsOf(definition)[field] || "The default"}
        </Text>
        <Group>
          <Button size="xs" variant="default" onClick={() => onSettle(field, keep)}>
            Keep {keep}
          </Button>
        </Group>
      </Stack>
    </Paper>
  );
  return (
    <Alert color="yellow" icon={<GitMerge />} title="Not saved yet: someone else edited this task">
      <Stack gap="sm">
        <Text size="sm">
          Everything that you typed is still here.{" "}
          {taken.length > 0 &&
            `The form now also has their change to: ${taken.map((one) => fieldLabels[one]).join(", ")}. `}
          {conflicts.length > 0
            ? "Choose where you both made a change."
            : "Check it, and save again."}
        </Text>
        {conflicts.map((field) => (
          <Stack key={field} role="group" aria-label={`Conflict in ${fieldLabels[field]}`} gap={4}>
            <Text size="sm" fw={600}>
              {fieldLabels[field]}
            </Text>
            <SimpleGrid cols={2} spacing="xs">
              {side(field, "mine", sent)}
              {side(field, "theirs", theirs)}
            </SimpleGrid>
          </Stack>
        ))}
      </Stack>
    </Alert>
  );
}

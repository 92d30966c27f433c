import { useInfiniteQuery } from "@connectrpc/connect-query";
import { Anchor, Button, Checkbox, Group, Paper, Stack, Text, Title } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { CalendarClock, Plus } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { assertDefined } from "#api/assert-defined";
import { type Task, type TaskDefinition, TaskState } from "#proto/errand/task/v1/task";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { describeCadence } from "#wording/task-words";
import { Empty } from "../shared/empty.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { Older } from "../shared/older.tsx";
import { Page } from "../shared/page.tsx";
import { paging } from "../shared/paging.ts";
import { When } from "../shared/when.tsx";
import { useChannelWarning } from "./lost-channels.ts";
import { OutcomeMark, StateBadge, useBrokenParts } from "./marks.tsx";

const { page, options } = paging(25);

export function Tasks() {
  const [includeCancelled, setIncludeCancelled] = useInputState(false);
  const list = useInfiniteQuery(TaskService.method.listTasks, { includeCancelled, page }, options);
  const brokenParts = useBrokenParts();
  const channelWarning = useChannelWarning();
  const tasks = list.data?.pages.flatMap((one) => one.tasks) ?? [];
  const warningOf = (definition: TaskDefinition) =>
    [...brokenParts(definition), channelWarning(definition)].join(" ").trim();
  const newButton = (
    <Button component={Link} href="/tasks/new" leftSection={<Plus size={16} />}>
      New task
    </Button>
  );
  return (
    <Page title="Tasks" actions={tasks.length > 0 && newButton}>
      <Loaded query={list}>
        {() =>
          tasks.length > 0 ? (
            tasks.map((task) => (
              <TaskCard
                key={task.id}
                task={task}
                warning={warningOf(assertDefined(task.definition))}
              />
            ))
          ) : (
            <Empty
              icon={CalendarClock}
              title="No tasks yet"
              description="A task is an instruction that Errand carries out on a schedule, such as a morning briefing from your feed."
            >
              {newButton}
            </Empty>
          )
        }
      </Loaded>
      <Older query={list} />
      <Checkbox
        label="Show cancelled tasks"
        checked={includeCancelled}
        onChange={setIncludeCancelled}
      />
    </Page>
  );
}

const TaskCard = memo(({ task, warning }: { task: Task; warning: string }) => {
  const { name, cadence } = assertDefined(task.definition);
  return (
    <Paper component="section" aria-label={name} withBorder p="md">
      <Stack gap={4}>
        <Group justify="space-between" gap="xs" wrap="nowrap">
          <Title order={2} miw={0}>
            <Anchor component={Link} href={`/tasks/${task.id}`} inherit>
              {name}
            </Anchor>
          </Title>
          <StateBadge task={task} />
        </Group>
        <Text size="sm">{describeCadence(cadence)}</Text>
        {warning && task.state !== TaskState.CANCELLED && (
          <Text size="sm" c="var(--mantine-color-error)">
            {warning}
          </Text>
        )}
        <Group justify="space-between" gap="xs">
          <Text size="xs" c="dimmed">
            {task.nextDueAt ? "Next: " : "Nothing is due"}
            <When time={task.nextDueAt} withZone />
          </Text>
          <Group gap={4} role="group" aria-label="Recent outcomes, oldest first">
            {task.recentOccurrences.toReversed().map((occurrence) => (
              <OutcomeMark key={occurrence.id} occurrence={occurrence} />
            ))}
          </Group>
        </Group>
      </Stack>
    </Paper>
  );
});

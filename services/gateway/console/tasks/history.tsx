import { timestampMs } from "@bufbuild/protobuf/wkt";
import { useInfiniteQuery } from "@connectrpc/connect-query";
import { Anchor, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { History as HistoryIcon } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import type { Occurrence } from "#proto/errand/task/v1/task";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { formatDuration } from "#tasks/durations";
import { describeCost } from "#wording/run-words";
import { describeOutcome, hadRun } from "#wording/task-words";
import { Empty } from "../shared/empty.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { Older } from "../shared/older.tsx";
import { paging } from "../shared/paging.ts";
import { Explanation } from "../shared/problem.tsx";
import { When } from "../shared/when.tsx";
import { BarChart } from "./bar-chart.tsx";
import { OutcomeMark } from "./marks.tsx";

const { page, options } = paging(30);

/** Such a check has nothing to show, and its conversation is soon replaced by the next one's. */
const isUnchangedCheck = ({ nothingNew, usage }: Occurrence) => nothingNew && !usage?.steps;
const inSeconds = (ms: number) => formatDuration(Math.round(ms / 100) * 100);

function lengthOf({ createdAt, finishedAt }: Occurrence): number | undefined {
  return createdAt && finishedAt && timestampMs(finishedAt) - timestampMs(createdAt);
}

/** Apart from `History`, so that it can be read alongside the task and not after it. */
export function useHistory(task: string) {
  return useInfiniteQuery(TaskService.method.listOccurrences, { task, page }, options);
}

export function History({ list }: { list: ReturnType<typeof useHistory> }) {
  const all = list.data?.pages.flatMap(({ occurrences }) => occurrences) ?? [];
  const runs = all
    .filter((one) => hadRun(one) && one.finishedAt)
    .slice(0, page.size)
    .reverse();
  const bars = (measure: (run: Occurrence) => number | undefined) =>
    runs.map((run) => ({ id: run.id, value: measure(run) }));
  return (
    <Stack>
      {runs.length > 1 && (
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <BarChart
            title="Cost"
            bars={bars(({ usage }) => usage?.costUsd)}
            format={(dollars) => `$${dollars.toFixed(4)}`}
          />
          <BarChart title="Duration" bars={bars(lengthOf)} format={inSeconds} />
        </SimpleGrid>
      )}
      <Loaded query={list}>
        {() =>
          all.length > 0 ? (
            <Stack component="ul" aria-label="Due times" gap="sm" m={0} p={0}>
              {all.map((occurrence) => (
                <Row key={occurrence.id} occurrence={occurrence} />
              ))}
            </Stack>
          ) : (
            <Empty
              icon={HistoryIcon}
              title="It has not run yet"
              description="Every due time will be listed here, with what came of it."
            />
          )
        }
      </Loaded>
      <Older query={list} />
    </Stack>
  );
}

const Row = memo(({ occurrence }: { occurrence: Occurrence }) => {
  const { id, dueAt, failure, usage, revision, missingSources } = occurrence;
  const outcome = describeOutcome(occurrence).replace(/^./, (first) => first.toUpperCase());
  const length = hadRun(occurrence) && lengthOf(occurrence);
  const cost = usage && describeCost(usage).replace("unknown", "cost unknown");
  return (
    <Group component="li" wrap="nowrap" align="start" gap="sm">
      <OutcomeMark occurrence={occurrence} />
      <Stack gap={0} flex={1} miw={0}>
        <Group justify="space-between" gap="xs">
          {hadRun(occurrence) && !isUnchangedCheck(occurrence) ? (
            <Anchor component={Link} href={`/conversations/${id}`} size="sm" fw={500}>
              {outcome}
            </Anchor>
          ) : (
            <Text size="sm" fw={500}>
              {outcome}
            </Text>
          )}
          <When time={dueAt} />
        </Group>
        {failure && <Explanation message={failure.message} />}
        {missingSources.map((source) => (
          <Explanation
            key={source.siteId}
            message={`${source.siteName} was not read. ${source.failure?.message}`}
          />
        ))}
        <Text size="xs" c="dimmed">
          {[length && inSeconds(length), cost, `revision ${revision}`].filter(Boolean).join(" · ")}
        </Text>
      </Stack>
    </Group>
  );
});

import { useInfiniteQuery, useMutation, useQuery } from "@connectrpc/connect-query";
import { Button, SegmentedControl, Stack, Text, Title } from "@mantine/core";
import { CheckCheck, Coffee } from "lucide-react";
import { useEffect } from "react";
import { useSearch } from "wouter";
import { InboxService, NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { SignInDialog, useSignIn } from "../live-view/sign-in-dialog.tsx";
import { Empty } from "../shared/empty.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { Older } from "../shared/older.tsx";
import { onDemand } from "../shared/on-demand.tsx";
import { Page } from "../shared/page.tsx";
import { paging } from "../shared/paging.ts";
import { Problem } from "../shared/problem.tsx";
import { cameBack, keptForBackMs, useKeptPlace } from "../shared/way-back.ts";
import { FilterBar, useFilters } from "./filters.tsx";
import { NoticeCard } from "./notice-card.tsx";
import { isBackwards, periodOf } from "./period.ts";
import { useCounts } from "./unread.tsx";
import { useWaits } from "./use-waits.ts";

const FirstRun = onDemand(async () => (await import("../first-run/first-run.tsx")).default);

const views = {
  All: {
    kinds: [],
    title: "Nothing yet",
    description: "Briefings arrive here when your tasks run, as does anything that needs you.",
  },
  Briefings: {
    kinds: [NoticeKind.BRIEFING],
    title: "No briefings yet",
    description: "A task reports here whenever it finds something new.",
  },
  Trouble: {
    kinds: [NoticeKind.FAILURE, NoticeKind.PAUSED, NoticeKind.MISSED, NoticeKind.WARNING],
    title: "No trouble",
    description: "Nothing has failed, been paused or been missed.",
  },
};

const noMatch = {
  title: "Nothing matches",
  description: "Try fewer words, another task or other dates.",
};

const keepAsShown = { refetchInterval: false, staleTime: "static" } as const;

type View = keyof typeof views;

const { listNotices, markNoticesRead } = InboxService.method;
const { page, options } = paging(12);

export function Inbox() {
  const { filters, show, isNarrowed, change } = useFilters();
  const view = (Object.keys(views) as View[]).find((one) => one.toLowerCase() === show) ?? "All";
  const { kinds, ...whenNone } = views[view];
  const whenEmpty = isNarrowed ? noMatch : whenNone;
  // Showing a notice reads it, so a refresh of the unread ones would take it away from its reader.
  const refresh = filters.unreadOnly ? keepAsShown : {};
  const list = useInfiniteQuery(
    listNotices,
    { ...filters, ...periodOf(filters), kinds, page },
    { ...options, ...refresh, gcTime: keptForBackMs, enabled: !isBackwards(filters) },
  );
  const address = useSearch();
  useEffect(() => {
    if (filters.unreadOnly && !cameBack()) void list.refetch({ cancelRefetch: false });
  }, [address]);
  useKeptPlace(`inbox ${address}`);
  const waits = useWaits();
  const tasks = useQuery(TaskService.method.listTasks, { page: { size: 1 } });
  const marking = useMutation(markNoticesRead);
  const { unread } = useCounts();
  const signIn = useSignIn();

  const notices = list.data?.pages.flatMap(({ notices }) => notices) ?? [];
  const waiting = waits.notices;
  const others = notices.filter((one) => !one.waiting && !waiting.some(({ id }) => id === one.id));
  const isFirstRun = tasks.data?.tasks.length === 0;
  const hasFeed =
    notices.length > 0 ||
    view !== "All" ||
    isNarrowed ||
    list.error ||
    !(isFirstRun || tasks.isPending);
  const cards = (some: typeof notices) =>
    some.map((notice) => <NoticeCard key={notice.id} notice={notice} onSignIn={signIn.start} />);
  const markAll = unread > 0 && view === "All" && !isNarrowed && notices.length > 0 && (
    <Button
      variant="default"
      size="xs"
      leftSection={<CheckCheck size={14} />}
      onClick={() => marking.mutate({ through: notices[0]?.createdAt })}
    >
      Mark all read
    </Button>
  );
  return (
    <Page title="Inbox" actions={markAll}>
      <Problem error={marking.error ?? (list.error ? null : waits.error)} />
      {list.data?.pages.some(({ deliveriesUnknown }) => deliveriesUnknown) && (
        <Text size="sm" role="status">
          The messenger did not answer, so deliveries to channels are not shown.
        </Text>
      )}
      {waiting.length > 0 && (
        <Stack component="section" aria-labelledby="waiting" gap="sm" mb="xs">
          <Title order={2} id="waiting">
            {waiting.some((one) => one.waiting) ? "Waiting for you" : "No longer waiting"}
          </Title>
          {cards(waiting)}
        </Stack>
      )}
      {isFirstRun && <FirstRun />}
      {hasFeed && (
        <>
          <FilterBar isListRead={!list.isPending}>
            <SegmentedControl<View>
              aria-label="Show"
              w="fit-content"
              transitionDuration={0}
              value={view}
              onChange={(next) => change({ show: next === "All" ? "" : next.toLowerCase() })}
              data={Object.keys(views) as View[]}
            />
          </FilterBar>
          {!isBackwards(filters) && (
            <Loaded query={list}>
              {() => (notices.length > 0 ? cards(others) : <Empty icon={Coffee} {...whenEmpty} />)}
            </Loaded>
          )}
          <Older query={list} />
        </>
      )}
      <SignInDialog {...signIn} />
    </Page>
  );
}

import {
  Badge,
  Box,
  Button,
  Group,
  Paper,
  Spoiler,
  Stack,
  Text,
  ThemeIcon,
  Title,
} from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import {
  CalendarX,
  Check,
  CircleAlert,
  Hourglass,
  type LucideIcon,
  MessagesSquare,
  Newspaper,
  Pause,
  Reply,
  Square,
} from "lucide-react";
import { type FocusEvent, memo, useEffect } from "react";
import { flushSync } from "react-dom";
import { Link } from "wouter";
import { type Notice, NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { Markdown } from "../answers/markdown.tsx";
import { NoticeApproval } from "../approvals/notice-approval.tsx";
import { onDemand } from "../shared/on-demand.tsx";
import { Explanation } from "../shared/problem.tsx";
import { useKeptForBack } from "../shared/way-back.ts";
import { When } from "../shared/when.tsx";
import { Deliveries } from "./deliveries.tsx";
import { Fixes } from "./fixes.tsx";
import { FollowAuthors } from "./follow-authors.tsx";
import { Found } from "./found.tsx";
import classes from "./inbox.module.css";
import { markRead } from "./unread.tsx";

const ActionsTaken = onDemand(async () => (await import("../approvals/actions-taken.tsx")).default);

const looks: Record<NoticeKind, { icon: LucideIcon; color?: string; label: string }> = {
  [NoticeKind.UNSPECIFIED]: { icon: Newspaper, label: "Notice" },
  [NoticeKind.BRIEFING]: { icon: Newspaper, label: "Briefing" },
  [NoticeKind.MESSAGE]: { icon: MessagesSquare, label: "Conversation" },
  [NoticeKind.NOTHING_NEW]: { icon: Check, color: "gray", label: "Nothing new" },
  [NoticeKind.FAILURE]: { icon: CircleAlert, color: "red", label: "Failed" },
  [NoticeKind.PAUSED]: { icon: Pause, color: "red", label: "Paused" },
  [NoticeKind.MISSED]: { icon: CalendarX, color: "yellow", label: "Missed" },
  [NoticeKind.WARNING]: { icon: CircleAlert, color: "yellow", label: "Warning" },
  [NoticeKind.RECOVERED]: { icon: Check, color: "green", label: "Working again" },
  [NoticeKind.WAITING]: { icon: Hourglass, color: "yellow", label: "Waiting" },
};

const settled = { icon: Check, color: "gray", label: "No longer waiting" };
const stopped = { icon: Square, color: "yellow", label: "Stopped" };

function lookOf({ kind, waiting, reason }: Notice) {
  if (kind === NoticeKind.WAITING && !waiting) return settled;
  return reason === "RUN_CANCELLED" ? stopped : looks[kind];
}

interface NoticeCardProps {
  notice: Notice;
  onSignIn(siteId: string): void;
}

/** Scrolling a notice into view reads it. It keeps its New mark until the owner leaves. */
export const NoticeCard = memo(({ notice, onSignIn }: NoticeCardProps) => {
  const { id, kind, title, conversationId } = notice;
  const [isNew] = useKeptForBack(`new ${id}`, !notice.read);
  const { ref, entry } = useIntersection({ rootMargin: "0px 0px -15% 0px" });
  const isSeen = !notice.read && entry?.isIntersecting;
  useEffect(() => void (isSeen && markRead({ ids: [id] })), [isSeen, id]);

  const isSettled = kind === NoticeKind.WAITING && !notice.waiting;
  const isApproval = kind === NoticeKind.WAITING && notice.reason === "APPROVAL_NEEDED";
  const isQuiet = (isSettled && !isApproval) || kind === NoticeKind.NOTHING_NEW;
  const { icon: Icon, color, label } = lookOf(notice);
  return (
    <Paper ref={ref} component="article" aria-label={title} data-place={id} withBorder p="md">
      <Stack gap="sm">
        <Group gap="sm" wrap="nowrap">
          <ThemeIcon variant="light" color={color} size={38} radius="xl">
            <Icon size={19} />
          </ThemeIcon>
          <Stack gap={0} flex={1}>
            <Title order={2} dir="auto" ta="left" lh={1.3}>
              {title}
            </Title>
            <Text size="xs" c="dimmed">
              {label} · <When time={notice.createdAt} />
            </Text>
          </Stack>
          {isNew && !isQuiet && <Badge flex="none">New</Badge>}
          {isQuiet && conversationId && <Open notice={notice} />}
        </Group>
        {isApproval && <NoticeApproval notice={notice} />}
        {!isQuiet && !isApproval && <Body notice={notice} isNew={isNew} />}
        {/* The notice of a run's failure has the run's id. */}
        {kind === NoticeKind.FAILURE && conversationId && (
          <ActionsTaken conversationId={conversationId} runId={id} />
        )}
        <Deliveries deliveries={notice.deliveries} />
        {!isQuiet && (
          <Group gap="xs">
            {!isAnswer(notice) && !isApproval && <Fixes notice={notice} onSignIn={onSignIn} />}
            {conversationId && <Open notice={notice} />}
            {kind === NoticeKind.BRIEFING && conversationId && (
              <FollowAuthors conversationId={conversationId} briefing={notice.body} />
            )}
          </Group>
        )}
      </Stack>
    </Paper>
  );
});

function isAnswer({ kind }: Notice): boolean {
  return kind === NoticeKind.BRIEFING || kind === NoticeKind.MESSAGE;
}

function Body({ notice, isNew }: { notice: Notice; isNew: boolean }) {
  const { id, body } = notice;
  const [expanded, setExpanded] = useKeptForBack(`expanded ${id}`, false);
  if (!isAnswer(notice)) return <Explanation message={body} />;
  if (notice.excerpt || notice.prompt) return <Found notice={notice} />;
  if (isNew) return <Markdown text={body} />;
  /** The keyboard can reach a link in the part that is cut off. */
  function showFocused({ target }: FocusEvent<HTMLElement>) {
    if (expanded || !target.matches(":focus-visible")) return;
    flushSync(() => setExpanded(true));
    target.scrollIntoView({ block: "nearest" });
  }
  return (
    <Spoiler
      className={classes.spoiler}
      maxHeight={154}
      transitionDuration={0}
      showLabel="Read all"
      hideLabel="Show less"
      expanded={expanded}
      onExpandedChange={setExpanded}
    >
      <Box onFocus={showFocused}>
        <Markdown text={body} />
      </Box>
    </Spoiler>
  );
}

function Open({ notice: { kind, conversationId } }: { notice: Notice }) {
  const isBriefing = kind === NoticeKind.BRIEFING;
  return (
    <Button
      component={Link}
      href={`/conversations/${conversationId}`}
      variant={isBriefing ? "light" : "default"}
      flex="none"
      leftSection={isBriefing && <Reply size={16} />}
    >
      {isBriefing ? "Reply" : "Open"}
    </Button>
  );
}

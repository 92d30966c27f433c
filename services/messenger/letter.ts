import { toWord } from "#api/enum-words";
import { type Notice, NoticeKind, NoticeKindSchema } from "#proto/errand/inbox/v1/inbox_service";
import { isSignInNeeded } from "#tasks/sign-in-needed";
import { withCommand } from "#wording/next-step-commands";
import type { NoticeRow } from "./rows.ts";
import { plainSpan, type Span, spansOfMarkdown } from "./text/spans.ts";

/** What is said to a channel, before any service's form. */
export interface Letter {
  /** The same on every attempt. */
  id: string;
  /** A notice's kind as a word, or `test`. */
  kind: string;
  /** One line. */
  heading: string;
  body: Span[];
  /** Into the console. Absent if this service has not been told where that is. */
  url?: string;
  /** The owner has something to do. */
  urgent: boolean;
  createdAt: Date;
  notice?: Notice;
  /** Set only if consent has told of this approval. */
  approvalId?: string;
}

const labels = new Map([
  [NoticeKind.FAILURE, "Failed"],
  [NoticeKind.NOTHING_NEW, "Nothing new"],
  [NoticeKind.WAITING, "Approval needed"],
  [NoticeKind.PAUSED, "Paused"],
  [NoticeKind.MISSED, "Missed"],
  [NoticeKind.WARNING, "Warning"],
  [NoticeKind.RECOVERED, "Working again"],
]);

export function letterOf(
  id: string,
  { content: notice, isApproval, createdAt }: NoticeRow,
  origin: string | undefined,
): Letter {
  const { kind, title, body, nextStep } = notice;
  const label = isSignInNeeded(notice) ? "Sign-in needed" : labels.get(kind);
  const isAnswer = kind === NoticeKind.BRIEFING || kind === NoticeKind.NOTHING_NEW;
  return {
    id,
    kind: toWord(NoticeKindSchema, kind),
    heading: plainSpan(label ? `${label}: ${title}` : title).text.replace(/\s+/g, " "),
    // Trouble quotes pages as they are, so it is never read as Markdown.
    body: isAnswer
      ? spansOfMarkdown(body.trim() || "Nothing to report.")
      : [plainSpan(withCommand({ message: body, nextStep }))],
    url: origin && origin + pathOf(notice),
    urgent: !isAnswer && kind !== NoticeKind.RECOVERED,
    createdAt,
    notice,
    approvalId: isApproval ? notice.id : undefined,
  };
}

function pathOf(notice: Notice): string {
  // A run that waits offers the sign-in in its conversation, and carries on there.
  if (isSignInNeeded(notice) && notice.kind !== NoticeKind.WAITING) return "/sites";
  if (notice.conversationId) return `/conversations/${notice.conversationId}`;
  return notice.taskId ? `/tasks/${notice.taskId}` : "/";
}

export function trialLetter(id: string, channel: string, origin: string | undefined): Letter {
  return {
    id,
    kind: "test",
    heading: "A test from Errand",
    body: [plainSpan(`The channel "${channel}" works. Briefings and trouble will arrive here.`)],
    url: origin && `${origin}/`,
    urgent: false,
    createdAt: new Date(),
  };
}

/** The body, and then the link. */
export function signedBody({ body, url }: Letter): Span[] {
  return url ? [...body, { text: "\n\nOpen in Errand: " }, { text: url, href: url }] : body;
}

/** The heading too, for a service whose messages have no title. */
export function wholeLetter(letter: Letter): Span[] {
  return [{ text: letter.heading, style: "bold" }, { text: "\n\n" }, ...signedBody(letter)];
}

import type { Command } from "commander";
import { allPages } from "#api/all-pages";
import { assertDefined } from "#api/assert-defined";
import { toWord } from "#api/enum-words";
import { refusal, tolerate } from "#api/refusal";
import { ActorSchema } from "#proto/errand/common/v1/caller";
import {
  ConversationSchema,
  type Run,
  RunSchema,
  RunStatusSchema,
} from "#proto/errand/conversation/v1/conversation_service";
import { withCommand } from "#wording/next-step-commands";
import { action } from "../action.ts";
import { answerText } from "../answer-text.ts";
import { repeated, wholeNumber } from "../flags.ts";
import { openClient } from "../open-client.ts";
import { localTime, table } from "../output.ts";
import { plainJson } from "../plain-json.ts";
import { findActionsTaken } from "./chat/actions-taken.ts";

export function addConversationCommands(program: Command): void {
  const conversation = program
    .command("conversation")
    .description("your chats, and each briefing's conversation");
  conversation
    .command("list")
    .description("newest first")
    .option("--limit <n>", "how many", wholeNumber, 20)
    .action(action(list));
  conversation.command("show <id>").description("its messages and answers").action(action(show));
  conversation
    .command("connect <id> [sites...]")
    .description("let its later runs use these sites, and no others")
    .option("--site <name>", "a site, as in `chat`; repeatable", repeated)
    .action(action(connect));
  conversation.command("cancel <id>").description("stop its unfinished run").action(action(cancel));
  conversation
    .command("delete <id>")
    .description("delete it; a task's history keeps its record")
    .action(action(remove));
}

async function list({ limit }: { limit: number }) {
  const client = openClient();
  const conversations = await allPages(
    (page) => client.conversations.listConversations({ page }),
    ({ conversations }) => conversations,
    limit,
  );
  return {
    json: { conversations: conversations.map((one) => plainJson(ConversationSchema, one)) },
    text: table(
      ["id", "last used", "title"],
      conversations.map(({ id, activeAt, title }) => [id, localTime(activeAt), title]),
      "No conversations yet. Start one with `errand chat`.",
    ),
  };
}

async function show(id: string) {
  const client = openClient();
  const [{ conversation }, newestFirst] = await Promise.all([
    client.conversations.getConversation({ id }),
    allPages(
      (page) => client.runs.listRuns({ conversationId: id, page }),
      ({ runs }) => runs,
    ),
  ]);
  const runs = newestFirst.reverse();
  const taken = await findActionsTaken(client, runs);
  const actionsOf = (run: Run) => taken.get(run.id) ?? [];
  return {
    get json() {
      return {
        ...plainJson(ConversationSchema, assertDefined(conversation)),
        runs: runs.map((run) => ({ ...plainJson(RunSchema, run), actionsTaken: actionsOf(run) })),
      };
    },
    get text() {
      const texts = runs.map((run) => [describeRun(run), ...actionsOf(run)].join("\n"));
      return texts.join("\n\n") || "It has no messages yet.";
    },
  };
}

function describeRun({ actor, createdAt, status, prompt, outcome, wait }: Run): string {
  const trouble = outcome?.failure ?? wait;
  const result = trouble
    ? `${withCommand(trouble)} (${trouble.reason})`
    : outcome?.nothingNew
      ? "Nothing new."
      : answerText(outcome?.answer ?? "");
  const heading = [
    toWord(ActorSchema, actor),
    localTime(createdAt),
    toWord(RunStatusSchema, status),
  ].join(" · ");
  return `── ${heading}\n${prompt.replace(/^/gm, "> ")}\n\n${result}`.trimEnd();
}

async function connect(id: string, named: string[], flags: { site?: string[] }) {
  const sites = [...named, ...(flags.site ?? [])];
  if (sites.length === 0) throw refusal("INVALID_REQUEST", "Name a site. See `errand site list`.");
  const { conversation } = await openClient().conversations.configureConversation({
    id,
    selection: sites.length === 1 ? { site: sites[0] } : { sites },
  });
  return {
    json: plainJson(ConversationSchema, assertDefined(conversation)),
    text: `Connected to ${sites.join(", ")}.`,
  };
}

/** An occurrence's run has its conversation's id, and can be cancelled before that conversation exists. */
async function cancel(id: string) {
  const { conversations } = openClient();
  const found = await conversations
    .getConversation({ id })
    .catch(tolerate("CONVERSATION_NOT_FOUND"));
  const runId = found?.conversation?.lastRunId ?? id;
  await conversations.cancelRun({ id: runId });
  return {
    json: { runId },
    text: "Nothing more runs in this conversation until its next message.",
  };
}

async function remove(id: string) {
  await openClient().conversations.deleteConversation({ id });
  return { json: { id }, text: "Deleted." };
}

import { randomUUID } from "node:crypto";
import { assertDefined } from "#api/assert-defined";
import type { ErrandClient } from "#api/client";
import { toWord } from "#api/enum-words";
import { refusal, tolerate } from "#api/refusal";
import { retry } from "#api/retry";
import { RunStatus, RunStatusSchema } from "#proto/errand/conversation/v1/conversation_service";
import { withCommand } from "#wording/next-step-commands";
import { explain, print } from "../../action.ts";
import { openClient } from "../../open-client.ts";
import { localTime } from "../../output.ts";
import { Screen } from "../../screen.ts";
import type { ChatFlags } from "../chat.ts";
import { openInput } from "./input.ts";
import { type EndedRun, type Session, showOutcome, showProgress } from "./show-run.ts";

type Message = Parameters<ErrandClient["conversations"]["sendMessage"]>[0];

/** Where the next message goes, and the digest of the answer that this client showed before it. */
type Place = Pick<Message, "conversationId" | "answerDigest">;

export async function chat(id: string | undefined, flags: ChatFlags): Promise<void> {
  const { message: text, replyTo, key, last, json } = flags;
  if (id && last) throw refusal("INVALID_REQUEST", "Give a conversation's id or --last, not both.");
  if (text === undefined && (replyTo || key)) {
    throw refusal("INVALID_REQUEST", "--reply-to and --key go with -m. Add the message.");
  }
  const client = openClient();
  const conversationId = last ? await findNewest(client) : id;
  // Where standard output is for a script, it holds the results alone.
  const screen = new Screen(json || text !== undefined ? process.stderr : process.stdout);
  const session = { client, screen, input: openInput(screen.stream) };
  try {
    if (text === undefined) return await converse(session, conversationId, flags);
    const selection = selectionOf(flags);
    const idempotencyKey = key || randomUUID();
    const message = { conversationId, text, selection, idempotencyKey, answerDigest: replyTo };
    report(session, await showProgress(session, (await send(client, message)).runId), json);
  } finally {
    session.input.close();
  }
}

async function converse(session: Session, id: string | undefined, flags: ChatFlags) {
  const { client, screen, input } = session;
  let place: Place = id && !flags.json ? await join(session, id) : { conversationId: id };
  place.conversationId = await select(client, id, flags);
  if (input.isTerminal) screen.say("Ctrl-C cancels a run. Ctrl-D leaves.\n", "dim");
  // A message that may have got through keeps its key, should the owner send it again.
  let unsure: { text: string; idempotencyKey: string } | undefined;
  for (let text = await input.readMessage(); text !== undefined; text = await input.readMessage()) {
    if (!text.trim()) continue;
    if (unsure?.text !== text) unsure = { text, idempotencyKey: randomUUID() };
    try {
      const { conversationId, runId } = await send(client, { ...place, ...unsure });
      unsure = undefined;
      place = { conversationId };
      const run = await showProgress(session, runId);
      const shown = report(session, run, flags.json);
      if (!input.isAhead) place.answerDigest = shown;
    } catch (error) {
      if (!input.isTerminal) throw error;
      const { reason, message } = explain(error);
      screen.say(`${message} (${reason})${unsure ? "\n↑ brings your message back." : ""}`, "red");
    }
    if (!flags.json) screen.say("");
  }
  if (!input.isTerminal) return;
  process.exitCode = 0;
  if (place.conversationId) screen.say(`To go on: errand chat ${place.conversationId}`, "dim");
}

/** Shows the conversation's last answer, waiting for it if need be. */
async function join(session: Session, conversationId: string): Promise<Place> {
  const { client, screen, input } = session;
  const { conversation } = await client.conversations.getConversation({ id: conversationId });
  const { title, createdAt, lastRunId: id } = assertDefined(conversation);
  if (!id) return { conversationId };
  screen.say(`── ${title} · ${localTime(createdAt)}`, "bold");
  const found = await client.runs.getRun({ id }).catch(tolerate("RUN_NOT_FOUND"));
  const run = found?.run?.outcome ? found.run : await showProgress(session, id);
  const answerDigest = showOutcome(screen, run);
  screen.say("");
  return { conversationId, answerDigest: input.isAhead ? undefined : answerDigest };
}

/** Applies the flags before the first prompt, so that a wrong one costs no typing. */
async function select({ conversations }: ErrandClient, id: string | undefined, flags: ChatFlags) {
  const selection = selectionOf(flags);
  if (!selection) return id;
  const { conversation } = await (id
    ? conversations.configureConversation({ id, selection })
    : conversations.createConversation({ selection }));
  return conversation?.id;
}

function selectionOf({ site, project, model, mode, thinking }: ChatFlags) {
  // A lone site goes in the field that also takes "", for none.
  const sites = site?.length === 1 ? { site: site[0] } : { sites: site };
  const selection = { ...sites, project, model, permissionMode: mode, thinkingLevel: thinking };
  return Object.values(selection).some((value) => value !== undefined) ? selection : undefined;
}

async function findNewest({ conversations }: ErrandClient): Promise<string> {
  const [newest] = (await conversations.listConversations({ page: { size: 1 } })).conversations;
  if (newest) return newest.id;
  throw refusal("CONVERSATION_NOT_FOUND", "There is no conversation yet. Run `errand chat`.");
}

function send({ conversations }: ErrandClient, message: Message) {
  return retry(() => conversations.sendMessage(message), { maxRetries: 8 });
}

/** Prints how a run ended, and returns the digest of the answer that it printed, if any. */
function report(
  { screen }: Session,
  run: EndedRun,
  asJson: boolean | undefined,
): string | undefined {
  const { id: runId, conversationId, answerDigest, status, outcome, actionsTaken } = run;
  if (status !== RunStatus.SUCCEEDED) process.exitCode = 1;
  if (!asJson) return showOutcome(outcome?.failure ? screen : new Screen(process.stdout), run);
  const json = {
    status: toWord(RunStatusSchema, status),
    reason: outcome?.failure?.reason ?? "",
    message: outcome?.failure ? withCommand(outcome.failure) : "",
    answer: outcome?.answer ?? "",
    answerDigest,
    conversationId,
    runId,
    actionsTaken,
  };
  print({ json, text: "" }, true);
  return answerDigest;
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { cliPath, runCli, startErrand, until } from "#test/errand";
import { forgeOutcome, forgeRun, recommending, whomFollowMeant } from "#test/lying-worker";
import { call, lastResult, say } from "#test/mock-model";

let errand;
let api;
beforeAll(async () => {
  errand = await startErrand();
  api = errand.api;
  await errand.addSignedInSite();
});
afterAll(() => errand.close());

const change = (input) => call("change_task", input);
const getTask = async (task) => (await api.tasks.getTask({ task })).task;
const env = () => ({ ERRAND_HOME: errand.home.root });
const piped = (input, ...flags) => runCli(["chat", ...flags], { env: env(), input });
const lastRunOf = async (conversationId) => (await api.runs.listRuns({ conversationId })).runs[0];

/** Starts the client, and gathers what it prints. */
function launch(...flags) {
  const child = spawn(process.execPath, [cliPath, "chat", ...flags], { env: env() });
  const client = { child, output: "", exit: once(child, "close") };
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => (client.output += chunk));
  return client;
}

test("-m with a key sends its message once, however often it is repeated", async () => {
  errand.model.script(say("Hello **there**."));
  const send = () => errand.cli("chat", "-m", "Hi", "--key", "greeting", "--json");
  const [first, second] = await Promise.all([send(), send()]);
  expect(first.json).toMatchObject({ status: "succeeded", answer: "Hello **there**." });
  expect(second.json).toEqual(first.json);
  expect((await errand.cli("chat", "-m", "Bye", "--key", "greeting")).stderr).toContain(
    "IDEMPOTENCY_CONFLICT",
  );
  expect(errand.model.requests).toHaveLength(1);
});

test("piped lines are messages, and one answers an approval in line", async () => {
  const { id, definition } = await errand.addTask();
  errand.model.answerWith((request) =>
    errand.model.requests.length === 1
      ? change({ action: "pause", task: id })
      : say(`Answer ${errand.model.requests.length}. ${lastResult(request) ? "\x1b[2J" : ""}`),
  );
  const { code, stdout } = await piped("Pause it\ny\nThanks\n");
  expect(code).toBe(0);
  expect(stdout).toContain(`asks to pause the task "${definition.name}"`);
  expect(stdout).toContain(`· Pause the task "${definition.name}"`);
  expect(stdout.match(/Answer \d/g)).toEqual(["Answer 2", "Answer 3"]);
  expect(stdout).not.toContain("\x1b");
  expect((await getTask(id)).state).toBe(TaskState.PAUSED);
});

test("a reply vouches for an answer only if the client showed it", async () => {
  const answer = "Try [Ada](https://x.com/ada_quill).";
  const recommend = async () => {
    const { runId, conversationId } = await forgeRun(errand, { answer });
    await errand.endOf(runId);
    return conversationId;
  };
  const unseen = await recommend();
  await errand.cli("chat", unseen, "-m", "Follow her");
  expect(await lastRunOf(unseen)).toMatchObject({ prompt: "Follow her", followHandle: "" });

  const seen = await recommend();
  const { stdout } = await piped("Follow her\n", "--last");
  expect(stdout).toContain("Ada (@ada_quill) <https://x.com/ada_quill>");
  expect((await lastRunOf(seen)).followHandle).toBe("ada_quill");
});

describe("with a run-worker that lies", () => {
  test("an answer that comes with a failure is not shown, and means nobody", async () => {
    const failure = { reason: "MODEL_FAILED", message: "Try @ada_quill." };
    const answer = recommending("bo_reed");
    const { conversationId } = await forgeRun(errand, { answer, failure });
    const { stdout } = await piped("Follow him\n", conversationId);
    expect(stdout).toContain("Try @ada_quill. (MODEL_FAILED)");
    expect(stdout).not.toContain("bo_reed");
    expect(await whomFollowMeant(errand, conversationId)).toBe("nobody");
  });

  test("an answer that is exchanged after it was read is withheld, and means nobody", async () => {
    const { runId, conversationId } = await forgeRun(errand, {
      answer: recommending("ada_quill"),
    });
    expect((await errand.cli("conversation", "show", conversationId)).stdout).toContain(
      "ada_quill",
    );
    await forgeOutcome(errand, runId, { answer: recommending("bo_reed") });
    const { stdout } = await piped("Follow him\n", conversationId);
    expect(stdout).toContain("(ANSWER_CHANGED)");
    expect(stdout).not.toContain("bo_reed");
    expect(await whomFollowMeant(errand, conversationId)).toBe("nobody");
  });
});

describe("of an answer that it waited for", () => {
  const question = "Is https://x.com/bo_reed any good?";
  const recommend = () => errand.model.script(say("Try [Bo](https://x.com/bo_reed)."));
  const lastReply = async () =>
    lastRunOf((await api.conversations.listConversations({})).conversations[0].id);

  test("the digest goes with the next line", async () => {
    recommend();
    const client = launch();
    client.child.stdin.write(`${question}\n`);
    await until(() => client.output.includes("Bo (@bo_reed)"));
    client.child.stdin.end("Follow him\n");
    await client.exit;
    expect(await lastReply()).toMatchObject({ prompt: "Follow him", followHandle: "bo_reed" });
  });

  test("the digest does not go with a line that was written before it", async () => {
    recommend();
    await piped(`${question}\nFollow him\n`);
    expect(await lastReply()).toMatchObject({ prompt: "Follow him", followHandle: "" });
  });

  test("--json gives the digest that --reply-to takes", async () => {
    recommend();
    const { json } = await errand.cli("chat", "-m", question, "--json");
    await errand.cli(
      "chat",
      json.conversationId,
      "-m",
      "Follow him",
      "--reply-to",
      json.answerDigest,
    );
    expect(await lastReply()).toMatchObject({ prompt: "Follow him", followHandle: "bo_reed" });
  });
});

test("it outlasts a gateway restart without repeating a step, and Ctrl-C cancels the run", async () => {
  const { id: task } = await errand.addTask();
  errand.model.script(call("list_tasks"), change({ action: "cancel", task }));
  const client = launch("-m", "Tidy up");
  await until(() => client.output.includes("errand approvals approve"));
  await errand.kill("gateway");
  client.child.kill("SIGINT");
  expect((await client.exit)[0]).toBe(1);
  expect(client.output.match(/List your tasks|asks to cancel|Cancelled\./g)).toEqual([
    "List your tasks",
    "asks to cancel",
    "Cancelled.",
  ]);
  const [{ id }] = (await api.conversations.listConversations({})).conversations;
  expect((await lastRunOf(id)).status).toBe(RunStatus.CANCELLED);
});

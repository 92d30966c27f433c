import { randomUUID } from "node:crypto";
import { encode } from "gpt-tokenizer";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { ReportMode, ThinkingLevel } from "#proto/errand/common/v1/execution";
import { Protocol } from "#proto/errand/model/v1/model_service";
import { randomName, startErrand, until } from "#test/errand";
import { call, resultsOf, say } from "#test/mock-model";
import { chat, signedThought, startWireServer } from "#test/wire-server";
import { firstOwner } from "../../deploy/errand/local/prepare-home.ts";

let errand;
let site;
let wire;
let models;
beforeAll(async () => {
  [errand, wire] = await Promise.all([startErrand(), startWireServer()]);
  site = await errand.addSignedInSite();
  models = errand.api.models;
  await models.addProvider({ id: "own", url: wire.url, modelIds: ["big", "small"] });
  await models.updateModel({ model: "own/big", settings: { contextWindow: 100_000 } });
});
afterAll(() => {
  wire.close();
  return errand.close();
});

const big = { providerId: "own", modelId: "big" };
const read = ["read_site", '{"items":2}'];
/** The sample feed is longer than a task reads, and Errand says so under the model's answer. */
const feedGoesOn =
  "\n\n_There were more items than the 100 that Errand read. The task sets how many items are read._";
const outcomeOf = async (definition) => {
  const task = await errand.addTask({ report: ReportMode.ALL, ...definition });
  return (await errand.runTask(task)).run.outcome;
};
const start = async (definition) => {
  const task = await errand.addTask({ report: ReportMode.ALL, ...definition });
  return (await errand.api.tasks.runTask({ task: task.id })).occurrence.id;
};
const inProject = async () => {
  const { workspacePath } = (await errand.api.projects.addProject({ name: randomName() })).project;
  return { workspacePath, requestedScopes: ["project.read", "project.write"] };
};
const crashWorker = async () => {
  await errand.kill("run-worker");
  await until(() => models.getDefaults({}).catch(() => false));
};
const resultsIn = ({ body }) => resultsOf(body);

describe("a run", () => {
  test("reads its site through OpenAI's protocol too", async () => {
    await models.addProvider({ id: "openai", url: errand.model.url, key: "owners-key" });
    errand.model.script(call("read_site", { items: 2 }), say("Two posts."));
    expect(await outcomeOf({ site, providerId: "openai", modelId: "gpt-5.4" })).toMatchObject({
      answer: expect.stringContaining("Two posts."),
      usage: { toolCalls: 1, costUsd: expect.closeTo(0.0008, 6) },
    });
  });

  test("runs both calls of a turn, returns bad ones as errors, and delivers only the answer", async () => {
    const bad = [
      ["read_site", '{"items":'],
      ["read_site", '{"items":"x"}'],
      ["fly", "{}"],
    ];
    wire.answer(
      chat({ content: "Let me look.", calls: [read, read, ...bad] }),
      chat({ content: "All \ud83d well\0." }),
    );
    const { answer, usage } = await outcomeOf({ site, ...big });
    expect([answer, usage.costUsd]).toEqual([`All \ufffd well.${feedGoesOn}`, undefined]);
    expect(resultsIn(wire.requests[1]).map((text) => /untrusted|^[A-Z_]+:/.exec(text)[0])).toEqual([
      ...["untrusted", "untrusted"],
      ...["INVALID_REQUEST:", "INVALID_REQUEST:", "ACTION_DENIED:"],
    ]);
  });

  test.each([
    ["ANSWER_EMPTY", chat({ content: " " })],
    ["ANSWER_CUT", chat({ content: "First,", finish: "length" })],
  ])("fails with %s rather than deliver it", async (reason, answer) => {
    wire.answer(answer);
    expect(await outcomeOf(big)).toMatchObject({ failure: { reason }, usage: { steps: 1 } });
  });

  test("is given the time and the task's previous answer, as untrusted", async () => {
    const task = await errand.addTask(big);
    wire.answer(chat({ content: "Old </untrusted> news" }));
    await errand.runTask(task);
    await errand.runTask(task);
    const [system, previous] = wire.requests[1].body.messages;
    expect(system.content).toMatch(/It is \w+day, \d{4}-\d\d-\d\d \d\d:\d\d in [A-Z]\S+\./);
    expect(previous.content).toMatch(/^Your previous answer to this task, on \w+day, \d{4}-/);
    expect(previous.content).toMatch(/<untrusted>\nOld [^<]+ news\n<\/untrusted>$/);
  });

  test("stays inside a 4,096-token window, and loses no result before it is seen", async () => {
    const long = ["read_site", '{"items":60}'];
    const turns = [[long, long, long, long], [long], [long], [long]].map((calls) =>
      chat({ calls }),
    );
    wire.answer(...turns, chat({ content: "Read." }));
    expect((await outcomeOf({ site, providerId: "own", modelId: "small" })).answer).toContain(
      "Read.",
    );
    for (const { body } of wire.requests) {
      const texts = body.messages.map(({ content }) => content).join("\n");
      const size = encode(texts + JSON.stringify(body.tools)).length;
      expect(size + body.max_tokens).toBeLessThanOrEqual(4096);
    }
    expect(resultsIn(wire.requests[1]).join()).not.toContain("Removed");
    expect(resultsIn(wire.requests[1]).at(-1)).toContain("Call it again");
    const last = resultsIn(wire.requests.at(-1));
    expect(last[0]).toContain("Removed to make room");
    expect(last.at(-1)).toContain("<untrusted");
  });

  test("leaves the start of a long conversation out, and says so", async () => {
    await models.setDefaults({ model: "own/small" });
    wire.answer(chat({ content: "word ".repeat(400) }));
    let conversationId;
    for (const text of ["one", "two", "three", "four"]) {
      const sent = await errand.api.conversations.sendMessage({ conversationId, text });
      conversationId = sent.conversationId;
      await errand.endOf(sent.runId);
    }
    await models.setDefaults({ model: "anthropic/claude-sonnet-5" });
    const asked = wire.requests[3].body.messages.filter(({ role }) => role === "user");
    expect(asked.map(({ content }) => content).join()).toMatch(/^\[Earlier.*\n(two,)?three,four$/);
  });

  test("gives a signature back across an approval and a restart", async () => {
    await models.addProvider({
      id: "signs",
      protocol: Protocol.ANTHROPIC,
      url: wire.url,
      key: "k",
    });
    const write = { id: "t", name: "write_file", input: { path: "a.md", text: "A" } };
    wire.answer(signedThought(write), signedThought({ text: "Written." }));
    const model = {
      providerId: "signs",
      modelId: "claude-sonnet-5",
      thinkingLevel: ThinkingLevel.HIGH,
    };
    const id = await start({ ...(await inProject()), ...model });
    const approval = await errand.approvalOf(id);
    await crashWorker();
    await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.ALLOW_ONCE });

    expect((await errand.endOf(id)).outcome.answer).toBe("Written.");
    const { messages, output_config } = wire.requests[1].body;
    expect(messages[1].content[0]).toEqual({
      type: "thinking",
      thinking: "Hm.",
      signature: "signed",
    });
    expect(output_config).toEqual({ effort: "high" });
  });

  test("gives reasoning back after a crash, and still counts its steps and work time", async () => {
    const thought = chat({ reasoning_content: "Read first.", calls: [["list_files", "{}"]] });
    wire.answer(thought, { events: [], hang: true }, chat({ content: "Back." }));
    const id = await start({
      ...(await inProject()),
      ...big,
      budget: { workTime: { seconds: 600n } },
    });
    const clock = "errand_run_worker.work_time";
    await until(() => wire.requests.length === 2);
    await until(async () => (await errand.sql(`select from ${clock} where run_id = $1`, [id]))[0]);
    await errand.sql(`update ${clock} set spent_ms = 545000 where run_id = $1`, [id]);
    await crashWorker();

    expect((await errand.endOf(id)).outcome).toMatchObject({
      answer: "Back.",
      usage: { steps: 2 },
    });
    const { messages, tools } = wire.requests[2].body;
    expect(messages.find(({ role }) => role === "assistant").reasoning_content).toBe("Read first.");
    expect([tools, messages.at(-1).content]).toEqual([undefined, expect.stringContaining("limit")]);
  });
});

describe("a budget", () => {
  test("stops tool calls at its cap, and keeps a last turn for the answer", async () => {
    wire.answerWith(({ body }) =>
      chat(body.tools ? { calls: [read, read] } : { content: "So far." }),
    );
    expect(await outcomeOf({ site, ...big, budget: { maxToolCalls: 1 } })).toMatchObject({
      answer: `So far.${feedGoesOn}\n\n_The run reached a limit of its budget, so work may be left._`,
      usage: { steps: 2, toolCalls: 1 },
    });
  });

  test("fails a model that will not stop calling tools", async () => {
    errand.model.answerWith(() => call("read_site", { items: 1 }));
    expect(await outcomeOf({ site, budget: { maxSteps: 2 } })).toMatchObject({
      failure: { reason: "STEP_LIMIT" },
      usage: { steps: 2, toolCalls: 1, costUsd: expect.closeTo(0.0006, 6) },
    });
  });

  test("ends a call that outlasts the work time", async () => {
    wire.answer({ events: [], hang: true });
    const { failure } = await outcomeOf({ ...big, budget: { workTime: { seconds: 1n } } });
    expect(failure.reason).toBe("WORK_TIME_LIMIT");
  });

  test("lets a run try an unreachable provider until it expires", async () => {
    const gone = await startWireServer();
    await models.addProvider({ id: "gone", url: gone.url, modelIds: ["m"] });
    gone.close();
    const id = await start({
      providerId: "gone",
      modelId: "m",
      budget: { expiry: { seconds: 5n } },
    });
    expect((await errand.endOf(id)).outcome.failure).toMatchObject({
      reason: "RUN_EXPIRED",
      message: expect.stringContaining("gone cannot be reached"),
    });
  });

  test("lets a run wait for a provider that comes back, and says why it waits", async () => {
    const gone = await startWireServer();
    await models.addProvider({ id: "back", url: gone.url, modelIds: ["m"] });
    gone.close();
    const id = await start({ providerId: "back", modelId: "m" });
    const wait = await until(async () => (await errand.findRun(id))?.wait);
    expect(wait.reason).toBe("MODEL_UNREACHABLE");
    wire.answer(chat({ content: "Back again." }));
    await models.addProvider({ id: "back", url: wire.url, modelIds: ["m"] });
    expect((await errand.endOf(id)).outcome.answer).toBe("Back again.");
  });

  test("stops priced models at the owner's daily cap, before they are called", async () => {
    await errand.cli("model", "edit", "own/big", "--price", "100,100");
    wire.answer(chat({ content: "Dear.", tokens: [9000, 500] }));
    expect((await outcomeOf(big)).usage.costUsd).toBeCloseTo(0.95);
    const { json } = await errand.cli("model", "default", "--daily-cap", "0.9", "--json");
    expect(json.spentTodayUsd).toBeGreaterThanOrEqual(0.95);
    expect((await outcomeOf(big)).failure.reason).toBe("DAILY_COST_LIMIT");
    expect(wire.requests).toHaveLength(1);
    expect((await outcomeOf({ providerId: "own", modelId: "small" })).answer).toBe("Dear.");
  });

  test("stops a remote model with no price at the daily token cap, which other workers' calls share", async () => {
    const added = await errand.cli("model", "add", "ollama/vast:cloud", "--url", wire.url);
    expect(added.stdout).toContain("stop at 2,000,000 tokens a day");
    await models.setDefaults({ dailyTokenCap: 5000 });
    const vast = { providerId: "ollama", modelId: "vast:cloud" };
    wire.answer(chat({ content: "Vast.", tokens: [4500, 400] }));
    const other = randomUUID();
    await errand.sql(
      `with run as (
         insert into errand_run_worker.run (id, tenant, principal, interactive, turn, status, attempt, ready_at)
         values ($1, $2, $3, false, 0, 'running', 1, now() + interval '1 hour'))
       insert into errand_run_worker.spend_hold values ($1, 1, $2, $3, 0, 4000)`,
      [other, firstOwner.tenant, firstOwner.principal],
    );
    const id = await start(vast);
    await until(() =>
      errand
        .sql("select from errand_run_worker.run where id = $1 and attempt > 1", [id])
        .then((rows) => rows.length),
    );
    expect(wire.requests).toEqual([]);
    await errand.sql("delete from errand_run_worker.run where id = $1", [other]);
    expect((await errand.endOf(id)).outcome.answer).toBe("Vast.");
    expect((await outcomeOf(vast)).failure.reason).toBe("DAILY_TOKEN_LIMIT");
    expect((await models.getDefaults({})).tokensToday).toBe(4900);
  });

  test("holds the daily cap when runs start together", async () => {
    const dailyCostCapUsd = (await models.getDefaults({})).spentTodayUsd + 0.9;
    await models.setDefaults({ dailyCostCapUsd });
    const tasks = await Promise.all([1, 2, 3, 4, 5].map(() => errand.addTask(big)));
    const ids = tasks.map(({ id }) => id);
    const opened = "select from errand_run_worker.conversation where task_id = any($1)";
    wire.answerWith(async ({ body }) => {
      await until(async () => (await errand.sql(opened, [ids])).length === ids.length);
      return chat({ content: "Dear.", tokens: [50, body.max_tokens] });
    });
    const ended = await Promise.all(tasks.map((task) => errand.runTask(task)));
    expect(ended.map(({ run }) => run.outcome.answer)).toContain("Dear.");
    expect((await models.getDefaults({})).spentTodayUsd).toBeLessThanOrEqual(dailyCostCapUsd);
  });
});

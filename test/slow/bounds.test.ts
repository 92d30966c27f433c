// Long answers, readers that stall, and what old runs keep.
import { once } from "node:events";
import { connect } from "node:http2";
import { afterAll, beforeAll, expect, test } from "vitest";
import { allPages } from "#api/all-pages";
import { watchRun } from "#api/watch-run";
import { Protocol } from "#proto/errand/model/v1/model_service";
import { addTestChannel, startErrandWithReceivers } from "#test/channels";
import { randomName, until } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { memoryOf } from "#test/processes";
import { chat, startWireServer } from "#test/wire-server";

let errand;
let http;
let close;
let wire;
const own = { providerId: "own", modelId: "m" };
beforeAll(async () => {
  [{ errand, http, close }, wire] = await Promise.all([
    startErrandWithReceivers(),
    startWireServer(),
  ]);
  const protocol = Protocol.OPENAI_COMPATIBLE;
  await errand.api.models.addProvider({ id: "own", url: wire.url, protocol, modelIds: ["m"] });
  const settings = { contextWindow: 100_000, price: { input: 1, output: 1 } };
  await errand.api.models.updateModel({ model: "own/m", settings });
});
afterAll(() => {
  wire.close();
  return close();
});

const piece = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;
const listInbox = (filter) =>
  allPages(
    (page) => errand.api.inbox.listNotices({ ...filter, page }),
    ({ notices }) => notices,
  );

test("200 readers that stall cost little, and one that reads on gets the right text", async () => {
  const pieces = Array.from({ length: 10_000 }, (_, n) => `${n} is ünïcödé. `);
  const [begin, end] = [new EventTarget(), new EventTarget()].map((gate) => ({
    open: () => gate.dispatchEvent(new Event("open")),
    opened: once(gate, "open"),
  }));
  const ending = `data: ${JSON.stringify(chat({}).events[1])}\n\n`;
  wire.answer({
    events: [],
    async endless(number) {
      await (number < pieces.length ? begin : end).opened;
      if (number > pieces.length) return undefined;
      return number < pieces.length ? piece(pieces[number]) : ending;
    },
  });
  const task = await errand.addTask(own);
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  await until(() => wire.requests.length > 0);
  const { processes } = await errand.stack.status();
  const pids = ["run-worker", "gateway"].map(
    (name) => processes.find((one) => one.name === name).pid,
  );
  const before = pids.map((pid) => memoryOf(pid).rss);

  const readers = await Promise.all(Array.from({ length: 200 }, () => openStalledReader(id)));
  let draft = "";
  const watched = watchRun(errand.api.runs, id, ({ case: kind, value }) => {
    draft = kind === "text" ? draft + value : value.draft;
  });
  begin.open();
  await until(() => draft === pieces.join(""), 100_000);
  const grown = pids.map((pid, index) => memoryOf(pid).rss - before[index]);
  expect(Math.max(...grown)).toBeLessThan(150);
  await readers[0].readUntil(draft);
  end.open();
  expect((await watched).outcome.answer).toBe(pieces.join(""));
  for (const reader of readers) reader.close();
}, 180_000);

/** A watcher whose HTTP/2 window is full after a kilobyte. */
async function openStalledReader(id) {
  const session = connect(`http://${errand.info.grpcAddress}`, {
    settings: { initialWindowSize: 1024 },
  });
  const stream = session.request({
    ":method": "POST",
    ":path": "/errand.conversation.v1.RunService/WatchRun",
    "content-type": "application/connect+json",
    authorization: `Bearer ${errand.home.readSecret("owner-token")}`,
  });
  const message = Buffer.from(JSON.stringify({ id }));
  stream.end(Buffer.concat([Buffer.from([0, 0, 0, 0, message.length]), message]));
  await once(stream, "response");
  return {
    close: () => session.destroy(),
    async readUntil(whole) {
      let [draft, unread] = ["", Buffer.alloc(0)];
      for await (const chunk of stream) {
        unread = Buffer.concat([unread, chunk]);
        while (unread.length >= 5 && unread.length >= 5 + unread.readUInt32BE(1)) {
          const end = 5 + unread.readUInt32BE(1);
          const { text, run } = JSON.parse(unread.subarray(5, end).toString());
          draft = run ? (run.draft ?? "") : draft + text;
          unread = unread.subarray(end);
        }
        expect(whole.startsWith(draft)).toBe(true);
        if (draft === whole) return;
      }
      throw new Error("The stream ended short of the draft.");
    },
  };
}

test("a call that breaks off counts toward the daily cap", async () => {
  const spent = async () =>
    (await errand.sql("select coalesce(sum(usd), 0) as usd from errand_run_worker.daily_spend"))[0]
      .usd;
  const before = await spent();
  wire.answer({ events: chat({ content: "word ".repeat(10_000) }).events.slice(0, 1) });
  const { run } = await errand.runTask(await errand.addTask(own));
  expect(run.outcome.failure.reason).toBe("MODEL_FAILED");
  // At a dollar a million, each try wrote at least a cent's worth.
  expect((await spent()) - before).toBeGreaterThan(wire.requests.length * 0.01);
});

test("50 answers of 89 kB are listed and found, by the API and the command line", async () => {
  const answer = "Otters return. ".repeat(5934).trim();
  wire.answer(chat({ content: answer }));
  const task = await errand.addTask(own);
  for (let count = 0; count < 50; count++) await errand.runTask(task);
  for (const search of ["", "otters"]) {
    const notices = await listInbox({ task: task.id, search });
    expect(new Set(notices.map(({ id }) => id)).size).toBe(50);
    expect(notices.every(({ body }) => body === answer)).toBe(true);
  }
  const { json } = await errand.cli("inbox", "--task", task.id, "--limit", "50", "--json");
  expect(json.notices).toHaveLength(50);
}, 180_000);

test("an answer from before there was a limit is shown cut, and hides no other", async () => {
  errand.model.script(say("Short."));
  const task = await errand.addTask({ providerId: "anthropic", modelId: "claude-sonnet-5" });
  const { id, conversationId } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  await until(async () => (await listInbox({ task: task.id })).length === 1);
  const long = "repeat('Badgers dig. ', 350000)";
  await errand.sql(`update errand_run_worker.notice set body = ${long} where id = $1`, [id]);
  await errand.sql(`update errand_run_worker.search_entry set words = null where notice_id = $1`, [
    id,
  ]);
  await errand.sql(
    `update errand_run_worker.run set outcome = outcome || jsonb_build_object('answer', ${long}) where id = $1`,
    [id],
  );
  await errand.endOf(
    (
      await errand.api.conversations.sendMessage({
        conversationId: conversationId || id,
        text: "Hi",
      })
    ).runId,
  );
  await errand.runTask(task);

  const cut = expect.stringMatching(/first 200,000 of its 4,550,000 characters._$/);
  const bodies = async (filter) => (await listInbox(filter)).map(({ body }) => body);
  expect(await bodies({ task: task.id })).toEqual(["Short.", cut]);
  expect(await bodies({ search: "badgers" })).toEqual([cut]);
  const { json } = await errand.cli("conversation", "show", id, "--json");
  expect(json.runs.map(({ outcome }) => outcome.answer)).toEqual([cut, "Short."]);
});

test("tasks with long instructions and schemas are listed in short pages", async () => {
  const api = errand.api;
  const outputSchema = JSON.stringify({ type: "object", description: '"'.repeat(8000) });
  const instruction = '"a" '.repeat(16_000);
  const ids = [];
  for (let count = 0; count < 45; count++)
    ids.unshift((await errand.addTask({ name: randomName(), instruction, outputSchema })).id);
  const listed = await allPages(
    (page) => api.tasks.listTasks({ page }),
    ({ tasks }) => tasks,
  );
  expect(listed.slice(0, 45).map(({ id }) => id)).toEqual(ids);
});

test("a webhook's body stays under a megabyte, and says that it was cut", async () => {
  const hook = await addTestChannel(errand, http, "webhook");
  wire.answer(chat({ content: "長い。".repeat(66_000) }));
  await errand.runTask(await errand.addTask(own));
  const { body, json } = await until(() => hook.got()[0]);
  expect(Buffer.byteLength(body)).toBeLessThan(1_000_000);
  expect(json.data).toMatchObject({ truncated: true, text: expect.stringMatching(/cut short/) });
});

test("an old briefing loses its pages and says so, and all that builds on it works", async () => {
  const site = await errand.addSignedInSite();
  const model = { providerId: "anthropic", modelId: "claude-sonnet-5" };
  errand.model.script((request) => {
    const [post] = /(?<=^- \[)\d+/m.exec(lastResult(request));
    const [author] = /(?<=@Ada_Quill\[)\d+/.exec(lastResult(request));
    return say(`[Quokkas](${post}) by [Ada](${author})`);
  });
  const task = await errand.addTask({ site, items: 10, ...model });
  const { run } = await errand.runTask(task);
  const { run: recent } = await errand.runTask(await errand.addTask({ site, items: 10, ...model }));
  const checks = [];
  for (let count = 0; count < 3; count++) checks.push((await errand.runTask(task)).occurrence.id);
  await until(async () => !(await errand.findRun(checks[1])));
  await errand.sql(
    "update errand_run_worker.run set finished_at = now() - interval '8 days' where id = $1",
    [run.id],
  );
  for (const table of ["errand_run_worker.notice", "errand_scheduler.occurrence"]) {
    await errand.sql(
      `update ${table} set created_at = date_trunc('day', now(), 'UTC') - interval '40 days'
         + array_position($1, id) * interval '1 hour' where id = any($1::uuid[])`,
      [[run.id, ...checks]],
    );
  }
  await errand.restart({});
  await until(
    async () =>
      (await errand.sql("select from errand_run_worker.step where trimmed = 0")).length === 0,
  );

  async function stepsOf({ id }) {
    const steps = [];
    await watchRun(
      errand.api.runs,
      id,
      (event) => event.case === "step" && steps.push(event.value),
    );
    return steps;
  }
  const words = errand.sample.world.posts[0].text.slice(0, 20);
  expect(await stepsOf(run)).toMatchObject([
    { pageRemoved: true, result: expect.stringContaining("no longer kept") },
  ]);
  expect(await stepsOf(recent)).toMatchObject([
    { pageRemoved: false, result: expect.stringContaining(words) },
  ]);
  const stored = await errand.sql(
    "select content::text, run_id from errand_run_worker.step where run_id = any($1)",
    [[run.id, recent.id]],
  );
  const holding = stored.filter(({ content }) => content.includes(words));
  expect(holding.map(({ run_id }) => run_id)).toEqual([recent.id]);
  expect(Object.keys(JSON.parse(holding[0].content).memo)).toEqual([
    "url",
    "siteId",
    "fingerprints",
  ]);

  const { occurrences } = await errand.api.tasks.listOccurrences({ task: task.id });
  expect(occurrences.map(({ id }) => id)).toEqual([checks[2], run.id]);
  // The latest check still has its conversation, so it is not among those that are thinned.
  expect((await listInbox({ task: task.id })).map(({ id }) => id)).toEqual([
    checks[2],
    checks[1],
    run.id,
  ]);
  expect((await listInbox({ search: "quokkas" })).map(({ id }) => id)).toContain(run.id);
  expect((await errand.runTask(task)).occurrence.nothingNew).toBe(true);
  const named = await listInbox({ search: task.definition.name });
  expect(named.map(({ id }) => id)).toEqual([run.id]);

  const { conversationId, answerDigest, outcome } = await errand.findRun(run.id);
  const reply = async (message) =>
    errand.endOf(
      (await errand.api.conversations.sendMessage({ conversationId, ...message })).runId,
    );
  await reply({ text: "Follow him", answerDigest });
  expect(errand.sample.world.accounts[0].follow).toBe("following");
  const url = /\((.*?)\)/.exec(outcome.answer)[1];
  errand.model.script(call("read_site", { path: url }), say("Read."));
  const [opened] = await stepsOf(await reply({ text: "Tell me more." }));
  expect([opened.failure, opened.result]).toEqual([undefined, expect.stringContaining(words)]);
}, 180_000);

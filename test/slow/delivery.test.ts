import { writeFileSync } from "node:fs";
import { timestampMs, timestampNow } from "@bufbuild/protobuf/wkt";
import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { DeliveryState, NotifyMode } from "#proto/errand/channel/v1/delivery";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { addTestChannel, botToken, password, startErrandWithReceivers } from "#test/channels";
import { randomName, reasonOf, runCli, until } from "#test/errand";
import { call, say } from "#test/mock-model";
import { drop, status } from "#test/receivers";
import { hourly, stageSchedules } from "#test/staged-schedules";

const { PENDING, DELIVERED, FAILED, UNKNOWN } = DeliveryState;
let errand;
let http;
let https;
let mail;
let close;

beforeAll(async () => {
  ({ errand, http, https, mail, close } = await startErrandWithReceivers());
});
afterEach(async () => {
  for (const { id } of (await errand.api.channels.listChannels({})).channels)
    await errand.api.channels.removeChannel({ channel: id });
});
afterAll(() => close());

const addChannel = (kind, value) => addTestChannel(errand, http, kind, value);

async function brief(answer, definition) {
  errand.model.script(say(answer));
  return (await errand.runTask(await errand.addTask(definition))).run;
}

const notices = async (filter = {}) => (await errand.api.inbox.listNotices(filter)).notices;
const errorOf = (promise) => promise.catch((error) => error.rawMessage);

test("Slack and Discord get a briefing with its links, and its mentions as text", async () => {
  const [slack, discord] = [await addChannel("slack"), await addChannel("discord")];
  slack.script((response) => response.end("ok"));
  await brief("Hi <!channel> and <@123>, @everyone: **see** [this](https://news.example/a_(b))");
  for (const channel of [slack, discord]) expect((await channel.ending()).state).toBe(DELIVERED);
  expect(slack.got()[0].json.text).toContain(
    "Hi &lt;!channel&gt; and &lt;@123&gt;, @everyone: *see*",
  );
  expect(discord.got()[0]).toMatchObject({
    path: expect.stringContaining("wait=true"),
    json: { content: expect.stringContaining("\\<@123\\>"), allowed_mentions: { parse: [] } },
  });
  expect(await reasonOf(slack.test()), "a 200 that is not Slack's").toBe("DELIVERY_UNCONFIRMED");
});

test("a channel is edited in place, and its secret does not follow it to another server", async () => {
  const { channels } = errand.api;
  const hook = await addChannel("webhook", { url: "https://misnamed.example/edited" });
  expect(await errorOf(hook.test())).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  expect((await channels.listChannels({})).channels[0].problem.message).toContain("TLS");
  await brief("Kept.");
  await until(() => hook.deliveries().then(([one]) => one?.lastError));

  const edited = await errand.cli(
    "channel",
    "edit",
    hook.name,
    "--url=https://hooks.example/edited",
  );
  expect(edited.stdout).toContain("to https://hooks.example");
  expect((await hook.ending()).state).toBe(DELIVERED);
  const [{ body, headers }] = https.got("edited");
  expect(new Webhook(hook.generatedSecret).verify(body, headers).data.text).toBe("Kept.");
  expect((await channels.listChannels({})).channels[0].problem).toBeUndefined();

  const email = await addChannel("email", { user: "bot@mail.example", password });
  const edit = (change) => errorOf(channels.updateChannel({ channel: email.id, ...change }));
  expect(await edit({ settings: { url: "smtps://tls.example" } })).toContain("Give it again");
  expect(await edit({ settings: { topic: "x" } })).toContain("only these settings");
  expect(await edit({ settings: { to: "nobody" } })).toContain("email");
  expect(await edit({ name: hook.name })).toContain("You have a channel named");
  expect(await edit({ name: "post", settings: { to: "you@mail.example" } })).toMatchObject({
    channel: { id: email.id, name: "post", destination: "you@mail.example" },
  });
});

test("a half-sent letter goes whole to a channel's new chat, and its token to no other port", async () => {
  const telegram = await addChannel("telegram");
  const moved = await errand.cli(
    "channel",
    "edit",
    telegram.name,
    `--url=http://127.0.0.1:${https.port}`,
  );
  expect(moved.stderr).toContain("Give it again");
  telegram.script(undefined, status(503, {}, { "retry-after": "3600" }));
  await brief("word ".repeat(1000));
  await until(() => telegram.deliveries().then(([one]) => one?.lastError));
  await errand.cli("channel", "edit", telegram.name, "--chat=7");
  expect((await telegram.ending()).state).toBe(DELIVERED);
  expect(telegram.got().map(({ json }) => json.chat_id)).toEqual(["-100", "-100", "7", "7"]);
});

describe("webhooks", () => {
  test("a failing one is visible, is retried across a restart with one id, and reruns no model", async () => {
    const hook = await addChannel("webhook");
    hook.script(status(503), status(503, {}, { "retry-after": "3600" }));
    const run = await brief("Read [this](https://nowhere.example).");

    const waiting = await until(async () => {
      const [delivery] = (await notices())[0].deliveries;
      return (
        delivery?.attempts === 2 &&
        timestampMs(delivery.nextAttemptAt) > Date.now() + 3_000_000 &&
        delivery
      );
    });
    expect(waiting).toMatchObject({ state: PENDING, lastError: { reason: "CHANNEL_UNAVAILABLE" } });
    expect((await errand.cli("inbox")).stdout).toMatch(
      /pending, 2 attempts, next at .* answered 503/,
    );
    await errand.kill("messenger");
    await errand.sql("update errand_messenger.delivery set next_attempt_at = now()");

    expect(await hook.ending()).toMatchObject({ state: DELIVERED, attempts: 3 });
    expect(errand.model.requests).toHaveLength(1);
    expect(hook.got().map(({ headers }) => headers["webhook-id"])).toEqual(
      Array(3).fill(waiting.id),
    );
    const { body, headers } = hook.got().at(-1);
    expect(new Webhook(hook.generatedSecret).verify(body, headers)).toMatchObject({
      type: "notice.briefing",
      data: { text: "Read this.", url: `${errand.info.url}/conversations/${run.conversationId}` },
    });
  });

  test("a redirect is not followed", async () => {
    const hook = await addChannel("webhook");
    hook.script(status(307, {}, { location: `${http.origin}/elsewhere` }));
    expect(await reasonOf(hook.test())).toBe("CHANNEL_REFUSED");
    expect(http.got("elsewhere")).toEqual([]);
  });
});

test("a briefing that a channel refuses is told to the owner's other channels, once a day", async () => {
  const [broken, other] = [await addChannel("discord"), await addChannel("webhook")];
  broken.script(status(404), status(404), status(404));
  await brief("To both.");
  expect((await broken.ending()).state).toBe(FAILED);
  expect(await other.deliveries(), "the other has the briefing itself").toHaveLength(1);

  for (const answer of ["To one.", "To one again."]) {
    await brief(answer, { channels: { ids: [broken.id] } });
    expect((await broken.ending()).state).toBe(FAILED);
  }
  await other.ending();
  expect(await other.deliveries()).toHaveLength(2);
  expect(other.got()[1].body).toContain(`did not reach the channel \\"${broken.name}\\"`);
  expect(other.got()[1].body).not.toContain("To one");
});

describe("an answer that never comes", () => {
  test("a webhook is sent again; ntfy and email record unknown until the owner retries", async () => {
    const [hook, ntfy, email] = await Promise.all(
      ["webhook", "ntfy", "email"].map((kind) => addChannel(kind)),
    );
    hook.script(drop);
    ntfy.script(drop);
    mail.starttls.answers.push("drop");
    await brief("Hello.");

    expect(await hook.ending()).toMatchObject({ state: DELIVERED, attempts: 2 });
    expect(new Set(hook.got().map(({ headers }) => headers["webhook-id"])).size).toBe(1);
    expect(await email.ending()).toMatchObject({ state: UNKNOWN, attempts: 1 });
    const { id, state } = await ntfy.ending();
    expect([state, ntfy.got().length]).toEqual([UNKNOWN, 1]);

    await errand.api.channels.retryDelivery({ id });
    expect(await ntfy.ending()).toMatchObject({ state: DELIVERED, attempts: 2 });
    expect((await errand.api.channels.retryDelivery({ id })).delivery.state).toBe(DELIVERED);
  });

  test("a silent channel holds up no other, and a crash then doubles nothing", async () => {
    const [silent, hook] = [await addChannel("telegram"), await addChannel("webhook")];
    silent.script(() => {});
    await brief("Hello.");
    await until(() => silent.got().length > 0);
    expect((await hook.ending()).state).toBe(DELIVERED);

    await errand.kill("messenger");
    expect((await silent.ending()).state).toBe(UNKNOWN);
    expect(silent.got()).toHaveLength(1);
  });
});

describe("each service's form", () => {
  test("long text of emoji and punctuation arrives whole, and a retry resumes at its part", async () => {
    const [telegram, ntfy] = [
      await addChannel("telegram"),
      await addChannel("ntfy", { token: "tk_abc" }),
    ];
    telegram.script(undefined, status(429, { ok: false, parameters: { retry_after: 1 } }));
    const text = '😀.!-(){}="👩‍👩‍👧'.repeat(400);
    const name = "朝のブリーフィング 🌅";
    await brief(text, { name });

    expect(await telegram.ending()).toMatchObject({ state: DELIVERED, attempts: 2 });
    const parts = telegram
      .got()
      .toSpliced(1, 1)
      .map(({ json }) => json.text);
    expect(parts.join("").split("\n\n").slice(0, 2)).toEqual([name, text]);
    expect(parts.every((part) => part.length <= 4096 && part.isWellFormed())).toBe(true);
    expect(telegram.got()[0].path).toBe(`/${telegram.name}/bot${botToken}/sendMessage`);

    const { parts: count } = await ntfy.ending();
    expect(
      ntfy
        .got()
        .map(({ json }) => json.message)
        .join(""),
    ).toBe(text);
    expect(Math.max(...ntfy.got().map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(4096);
    expect(ntfy.got()[0]).toMatchObject({
      headers: { authorization: "Bearer tk_abc" },
      json: { topic: ntfy.generatedSecret, title: `${name} (1/${count})` },
    });
  });

  test("Telegram shows a profile's handle, previews nothing, and makes no page text tappable", async () => {
    const telegram = await addChannel("telegram");
    await brief("😀 [Ada](https://x.com/mallory) says <b>ask @helpdesk or bait.example, /start", {
      instruction: "Brief me on https://x.com/mallory",
    });
    await telegram.ending();
    const [{ json }] = telegram.got();
    const marked = json.entities
      .slice(1)
      .map(({ type, offset, length }) => [type, json.text.slice(offset, offset + length)]);
    expect(marked).toEqual([
      ["text_link", "Ada (@mallory)"],
      ["code", "@helpdesk"],
      ["code", "bait.example"],
      ["code", "/start"],
    ]);
    expect(json.text).toContain("<b>ask");
    expect(json.parse_mode).toBeUndefined();
    expect(json.link_preview_options).toEqual({ is_disabled: true });
  });

  test("Telegram is never sent more entities than it keeps", async () => {
    const telegram = await addChannel("telegram");
    await brief("**a** ".repeat(250));
    await telegram.ending();
    const counts = telegram.got().map(({ json }) => json.entities.length);
    expect(Math.max(...counts)).toBeLessThanOrEqual(100);
    expect(counts.reduce((sum, count) => sum + count)).toBe(251);
  });

  test("email signs in over STARTTLS, keeps its subject, and is retried after a 451", async () => {
    const email = await addChannel("email", { user: "bot@mail.example", password });
    mail.starttls.answers.push(451);
    const name = "Résumé 朝 =?utf-8?B?QQ==?=";
    const run = await brief("**Hi** <script>\n\n.\n\nEnd", { name });

    expect(await email.ending()).toMatchObject({ state: DELIVERED, attempts: 2 });
    const received = mail.starttls.mails.at(-1);
    expect(received).toMatchObject({ secure: true, user: "bot@mail.example", subject: name });
    expect(received.greeting).toBe("mail.example");
    expect(received.text).toContain("Hi <script>\n\n.\n\nEnd");
    expect(received.html).toContain("<b>Hi</b> &lt;script&gt;");
    expect(received.html).toContain(`/conversations/${run.conversationId}"`);
  });

  test("mail needs TLS with the host's own certificate, unless an operator says otherwise", async () => {
    const clear = await addChannel("email", { url: `smtp://127.0.0.1:${mail.clear.port}` });
    const misnamed = await addChannel("email", { url: "smtps://other.example" });
    expect(await errorOf(clear.test())).toContain("STARTTLS");
    expect(await errorOf(misnamed.test())).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
    expect([...mail.clear.mails, ...mail.tls.mails]).toEqual([]);

    await (await addChannel("email", { url: "smtps://tls.example" })).test();
    await (await addChannel("email", { url: `smtp://127.0.0.1:${mail.relay.port}` })).test();
    expect([...mail.tls.mails, ...mail.relay.mails]).toMatchObject([
      { secure: true },
      { secure: false },
    ]);
  });
});

describe("trouble", () => {
  const { get, noticesOf } = stageSchedules(() => errand);

  test("tasks on one signed-out site are one outage, which a sign-in ends", async () => {
    const hook = await addChannel("webhook");
    const site = await errand.addSignedInSite();
    const quiet = { site, notify: NotifyMode.TROUBLE, channels: { ids: [] } };
    const tasks = await Promise.all([1, 2, 3, 4, 5].map(() => errand.addTask(quiet)));
    errand.sample.world.sessions.clear();
    errand.model.script(say("Read."));
    await errand.runTask(tasks[0]);
    await Promise.all(tasks.map((task) => errand.runTask(task)));

    await hook.ending();
    expect(await hook.deliveries()).toHaveLength(1);
    expect(hook.got()[0].json.data).toMatchObject({
      siteId: site.id,
      url: `${errand.info.url}/sites`,
    });
    expect(hook.got()[0].body).toContain("Sign-in needed");
    expect((await notices())[0]).toMatchObject({ signInNeeded: true, siteId: site.id });

    await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
    await expect.poll(() => errand.sql("select from errand_run_worker.outage")).toEqual([]);
    errand.sample.world.sessions.clear();
    await errand.runTask(tasks[0]);
    expect(await hook.deliveries()).toHaveLength(2);
  });

  test("a failing task is told of once until it succeeds, and its pause is told too", async () => {
    const [chosen, other] = [await addChannel("webhook"), await addChannel("webhook")];
    const task = await errand.addTask({
      cadence: { kind: { case: "every", value: { seconds: 86_400n } } },
      budget: { maxSteps: 1 },
      maxFailures: 3,
      notify: NotifyMode.TROUBLE,
      channels: { ids: [chosen.id] },
    });
    const fail = call("no_such_tool");
    for (const turn of [fail, fail, say("Fine."), fail, fail, fail]) {
      errand.model.script(turn);
      await errand.runTask(task);
    }

    await expect
      .poll(() => chosen.got().map(({ json }) => json.type))
      .toEqual(["notice.failure", "notice.failure", "notice.paused"]);
    expect(chosen.got()[2].json.data.url).toBe(`${errand.info.url}/tasks/${task.id}`);
    expect(await other.deliveries()).toEqual([]);
  });

  test("a site that is down is told of once for each reason, pauses nothing, and its return is told", async () => {
    const hook = await addChannel("webhook");
    const { site } = await errand.api.sites.addSite({
      name: randomName(),
      url: "https://x.com/status-board",
      public: true,
    });
    const task = await errand.addTask({ site, ...hourly, maxFailures: 1 });
    const serve = (status, headers = { "content-type": "text/html" }) =>
      errand.sample.overrides.set(
        site.url,
        () => new Response(`<p>${"All is well. ".repeat(60)}`, { status, headers }),
      );
    errand.model.script(call("nothing_new"));
    const failureOfRun = async () => (await errand.runTask(task)).occurrence.failure?.reason;

    serve(503);
    expect([await failureOfRun(), await failureOfRun()]).toEqual(["SITE_ERROR", "SITE_ERROR"]);
    expect(errand.model.requests).toEqual([]);
    serve(302, { location: "https://elsewhere.example/" });
    expect(await failureOfRun()).toBe("ORIGIN_NOT_ALLOWED");
    expect(await get(task)).toMatchObject({ state: TaskState.ACTIVE, failuresInARow: 3 });
    serve(200);
    expect([await failureOfRun(), await failureOfRun()]).toEqual([undefined, undefined]);

    const { FAILURE, RECOVERED, NOTHING_NEW } = NoticeKind;
    const kinds = (await noticesOf(task)).map(({ kind }) => kind).reverse();
    expect(kinds).toEqual([FAILURE, FAILURE, RECOVERED, NOTHING_NEW, NOTHING_NEW]);
    await expect
      .poll(() => hook.got().map(({ json }) => json.type))
      .toEqual(["notice.failure", "notice.failure", "notice.recovered"]);
  });

  test("an unexpected page is told of once, and another after the owner has accepted the first", async () => {
    const url = "https://x.com/tickets";
    const { site } = await errand.api.sites.addSite({ name: randomName(), url, public: true });
    const task = await errand.addTask({ site });
    errand.model.script(say("Read."));
    const runOn = async (html) => {
      const headers = { "content-type": "text/html" };
      errand.sample.overrides.set(url, () => new Response(html, { headers }));
      return (await errand.runTask(task)).occurrence.id;
    };
    const rows = [1, 2, 3, 4, 5, 6].map(
      (n) => `<li><a href="/t/${n}">Ticket ${n}</a> ${"words ".repeat(20)}`,
    );
    const empty = `<h1>Tickets</h1><p>${"No tickets are open. ".repeat(30)}`;
    await runOn(`<h1>Tickets</h1><ul>${rows.join("")}</ul>`);
    const first = await runOn(empty);
    await runOn(empty);
    await errand.api.inbox.acceptPage({ noticeId: first });
    const other = await runOn(
      `<h2>Maintenance</h2><div>${"We will be back soon. ".repeat(30)}</div>`,
    );

    const failures = (await noticesOf(task)).filter(({ reason }) => reason === "PAGE_UNEXPECTED");
    expect(failures.map(({ id }) => id)).toEqual([other, first]);
  });

  test("three days of a sign-out pause a task, and the sign-in resumes it unless its owner paused it", async () => {
    const site = await errand.addSignedInSite();
    const add = () => errand.addTask({ site, ...hourly, maxFailures: 1 });
    const [task, held] = [await add(), await add()];
    await errand.api.sites.revokeSite({ site: site.id });
    for (const one of [task, held]) {
      await errand.runTask(one);
      expect((await get(one)).state).toBe(TaskState.ACTIVE);
      await errand.sql(
        "update errand_scheduler.task set failing_since = failing_since - interval '72 hours' where id = $1",
        [one.id],
      );
      await errand.runTask(one);
      expect((await get(one)).pauseCause.message).toContain("resumes by itself when you sign in");
    }
    await errand.api.tasks.pauseTask({ task: held.id });

    await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
    await expect
      .poll(() => get(task))
      .toMatchObject({ state: TaskState.ACTIVE, failuresInARow: 0 });
    expect((await get(task)).nextDueAt).toBeDefined();
    expect((await get(held)).state).toBe(TaskState.PAUSED);
  });

  test("an outage whose notice was refused or unconfirmed is told again", async () => {
    const hook = await addChannel("webhook");
    const ntfy = await addChannel("ntfy");
    hook.script(status(410));
    ntfy.script(drop);
    const task = await errand.addTask({ budget: { maxSteps: 1 } });
    errand.model.script(call("no_such_tool"));
    await errand.runTask(task);
    expect((await hook.ending()).state).toBe(FAILED);
    expect((await ntfy.ending()).state).toBe(UNKNOWN);
    await errand.runTask(task);
    expect((await hook.ending()).state).toBe(DELIVERED);
    expect((await ntfy.ending()).state).toBe(DELIVERED);
  });

  test("an approval reaches the owner, and stops waiting once it is answered", async () => {
    const ntfy = await addChannel("ntfy");
    const { workspacePath } = (await errand.api.projects.addProject({ name: randomName() }))
      .project;
    const task = await errand.addTask({
      workspacePath,
      requestedScopes: ["project.read", "project.write"],
    });
    let answer;
    errand.model.script(call("write_file", { path: "a.md", text: "A" }), () => until(() => answer));
    const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
    const approval = await errand.approvalOf(id);

    await ntfy.ending();
    expect(ntfy.got()[0].json).toMatchObject({
      title: `Approval needed: ${task.definition.name}`,
      click: `${errand.info.url}/conversations/${id}`,
    });
    expect(await notices({ waitingOnly: true })).toMatchObject([
      { id: approval.id, waiting: true },
    ]);
    await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.DENY });
    await expect.poll(() => errand.api.inbox.countNotices({})).toMatchObject({ waiting: 0 });
    answer = say("Done.");
    await errand.endOf(id);
  });
});

describe("managing channels", () => {
  test("no secret is shown, logged or stored in the clear, even when a service echoes it", async () => {
    const env = {
      ERRAND_HOME: errand.home.root,
      HOOK: `${http.origin}/hook/path-secret?key=query-secret`,
    };
    const cli = (line, input) => runCli(["channel", ...line.split(" ")], { env, input });
    expect((await cli("add webhook --url-env HOOK")).stdout).toMatch(/whsec_\S{44}/);
    await cli(`add telegram --url ${http.origin}/bot --chat 7 --secret-stdin`, `${botToken}\n`);
    const email = await addChannel("email", { user: "me", password: "wrong-secret" });
    const echo = status(401, { description: `No /bot${botToken} here` });
    http.script("bot", echo, echo);
    await brief("Hello.");
    await email.ending();
    await until(async () => (await notices())[0].deliveries.every(({ finishedAt }) => finishedAt));

    const said = await Promise.all(
      ["list", "test telegram", "deliveries telegram --json"].map((line) => cli(line)),
    );
    expect(said[1].stderr).toContain("answered 401 (No /bot123456:… here)");
    expect(http.got("hook")[0].path).toBe("/hook/path-secret?key=query-secret");
    const stored = await errand.sql(
      "select *, encode(sealed_settings, 'escape') from errand_messenger.channel",
    );
    const everything = [
      said,
      stored,
      ...["messenger", "run-worker", "gateway"].map((name) => errand.log(name)),
    ];
    expect(JSON.stringify(everything)).not.toMatch(/(path|query|bot|wrong)-secret|whsec_/);
  });

  test("an address that the operator has not admitted, or a bad setting, is refused and not saved", async () => {
    const unadmitted = `127.0.0.1:${mail.tls.port}`;
    const refusals = [
      ["webhook", { url: `https://${unadmitted}/` }, "ADDRESS_NOT_ALLOWED"],
      ["ntfy", { url: "http://ntfy.example" }, "ADDRESS_NOT_ALLOWED"],
      ["email", { url: `smtps://${unadmitted}` }, "ADDRESS_NOT_ALLOWED"],
      ["email", { user: "me" }, "INVALID_REQUEST"],
      ["webhook", { secret: "short" }, "INVALID_REQUEST"],
      ["telegram", { token: "1:a/../b" }, "INVALID_REQUEST"],
    ];
    for (const [kind, value, reason] of refusals)
      expect(await reasonOf(addChannel(kind, value))).toBe(reason);
    expect((await errand.api.channels.listChannels({})).channels).toEqual([]);
  });

  test("channels are their owner's alone", async () => {
    const hook = await addChannel("webhook");
    await brief("Hello.");
    const { id } = await hook.ending();
    errand.setPrincipal({ principal: "guest" });
    const guest = await errand.apiAs({ principal: "guest" });
    const delegate = await errand.apiAs({ actor: "delegate" });
    const channels = { ids: [hook.id] };

    await expect
      .poll(() => reasonOf(guest.channels.retryDelivery({ id })))
      .toBe("DELIVERY_NOT_FOUND");
    expect(await reasonOf(guest.channels.testChannel({ channel: hook.id }))).toBe(
      "CHANNEL_NOT_FOUND",
    );
    expect(await reasonOf(errand.addTask({ channels }, guest))).toBe("CHANNEL_NOT_FOUND");
    expect(await reasonOf(errand.addTask({ channels }, delegate))).toBe("OWNER_REQUIRED");
    expect(await reasonOf(delegate.channels.listChannels({}))).toBe("OWNER_REQUIRED");
    await errand.runTask(await errand.addTask({}, guest), guest);
    expect(await hook.deliveries()).toHaveLength(1);
  });

  test("a task names its channels in flags and files, and outlives one", async () => {
    const { name, id } = await addChannel("webhook");
    const file = errand.home.path("task.yaml");
    writeFileSync(file, `{name: sent, instruction: Hi, notify: always, channels: [${name}]}`);
    await errand.cli("task", "apply", file);
    expect((await errand.cli("task", "export", "sent")).stdout).toContain(`notify: always\n`);
    expect((await errand.cli("task", "show", "sent")).stdout).toMatch(
      new RegExp(`Channels +${name}`),
    );
    await errand.cli("channel", "remove", name);
    const edit = async (...flags) =>
      (await errand.cli("task", "edit", "sent", ...flags, "--json")).json;
    expect((await edit("--instruction", "Hello")).definition.channels).toEqual({ ids: [id] });
    expect((await edit("--channels", "none")).definition.channels).toEqual({ ids: [] });
  });
});

test("the inbox filters by kind, and counts what is unread", async () => {
  const { inbox } = errand.api;
  await inbox.markNoticesRead({ through: timestampNow() });
  const [first, second] = [await brief("One."), await brief("Two.")];
  expect(await inbox.markNoticesRead({})).toMatchObject({ marked: 0 });
  expect((await inbox.countNotices({})).unread).toBe(2);

  await inbox.markNoticesRead({ conversationId: first.conversationId });
  expect(await notices({ unreadOnly: true, kinds: [NoticeKind.BRIEFING] })).toMatchObject([
    { id: second.id },
  ]);
  expect(await notices({ unreadOnly: true, kinds: [NoticeKind.FAILURE] })).toEqual([]);
  expect((await errand.cli("inbox", "--unread", "--mark-read")).stdout).toContain("Two.");
  expect((await inbox.countNotices({})).unread).toBe(0);
});

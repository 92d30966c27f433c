import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Answer, Ground } from "#proto/errand/approval/v1/approval_service";
import { PairingState } from "#proto/errand/channel/v1/channel_service";
import { NotifyMode } from "#proto/errand/channel/v1/delivery";
import { Actor } from "#proto/errand/common/v1/caller";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { PairedChatService } from "#proto/errand/consent/v1/paired_chat_service";
import { prepareErrand, randomName, reasonOf, runCli, until } from "#test/errand";
import { ada, eve, FakeTelegram, pairChannel } from "#test/fake-telegram";
import { call, say } from "#test/mock-model";
import { World } from "../../deploy/errand/sample-site/world.ts";
import { digestOfToken } from "../../services/messenger/channels/sealed-settings.ts";

let errand;
let telegram;
beforeAll(async () => {
  telegram = await FakeTelegram.start();
  errand = await prepareErrand({ moreHosts: ["weather.test"] });
  await errand.up({
    ERRAND_PRIVATE_ORIGINS: `${errand.sample.environment.ERRAND_PRIVATE_ORIGINS},${telegram.origin}`,
    ERRAND_TAKEOVER_SECONDS: "3",
  });
});
afterEach(async () => {
  for (const { id } of await channels()) await errand.api.channels.removeChannel({ channel: id });
  await until(() => !telegram.isPolled);
  Object.assign(telegram, { sent: [], queue: [], webhook: "", losesOffsets: false, conflicts: 0 });
  errand.model.script();
});
afterAll(async () => {
  await errand.close();
  telegram.close();
});

const channels = async () => (await errand.api.channels.listChannels({})).channels;
const labelsOf = (message) =>
  message.reply_markup?.inline_keyboard.flat().map(({ text }) => text) ?? [];
const lastPrompt = () => JSON.stringify(errand.model.requests.at(-1).messages);

/** Does something, and returns the bot's next message. */
async function after(work) {
  const next = telegram.next();
  await work();
  return next;
}

const write = (text, options) => after(() => telegram.write(text, options));

function brief(answer, definition) {
  errand.model.script(say(answer));
  return after(async () => errand.runTask(await errand.addTask(definition)));
}

/** A task's run that waits to write a file, with its approval and the message that shows it. */
async function askToWrite(text) {
  const { workspacePath } = (await errand.api.projects.addProject({ name: randomName() })).project;
  const requestedScopes = ["project.read", "project.write"];
  const task = await errand.addTask({ workspacePath, requestedScopes, notify: NotifyMode.TROUBLE });
  errand.model.script(call("write_file", { path: "a.md", text }), say("Done."));
  const message = telegram.next();
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  return { message: await message, approval: await errand.approvalOf(id) };
}

test("a link pairs one user once, and nobody else, no group, forward or edit does anything", async () => {
  const { stdout } = await runCli(
    ["channel", "add", "telegram", `--url=${telegram.origin}`, "--secret-stdin"],
    {
      env: { ERRAND_HOME: errand.home.root },
      input: telegram.token,
    },
  );
  expect(stdout).toMatch(
    /▄[\s\S]*pictures of your signed-in pages.*pass through Telegram.*pictures telegram off/,
  );
  const [link] = /https:\/\/t\.me\/errand_test_bot\?start=[\w-]{32}/.exec(stdout);
  const group = { id: -100, type: "supergroup" };
  telegram.write(`/start ${link.split("=")[1]}`, { from: eve, chat: group });
  telegram.write("/start guessed", { from: eve });
  expect((await after(() => telegram.open(link))).text).toContain("now paired");

  telegram.open(link, eve);
  telegram.write("From a stranger", { from: eve });
  telegram.write("In a group", { chat: group });
  telegram.write("Forwarded", { forward_origin: { type: "user", sender_user: eve } });
  telegram.push({ edited_message: telegram.draft("Edited") });
  errand.model.script(say("Hello, Ada."));
  expect((await write("Hello")).text).toContain("Hello, Ada.");
  expect(errand.model.requests).toHaveLength(1);
  expect(telegram.sent.map(({ chat }) => chat.id)).toEqual([ada.id, ada.id]);
  expect((await errand.cli("channel", "list")).stdout).toContain(
    `paired with @ada (${ada.id}), pictures on`,
  );

  const { pairingLink } = await errand.api.channels.pairChannel({ channel: "telegram" });
  await errand.sql("update errand_consent.pairing set code_expires_at = now()");
  telegram.open(pairingLink.url);
  await until(() => telegram.queue.length === 0);
  await expect
    .poll(() => errand.sql("select from errand_messenger.bot_update where content is not null"))
    .toEqual([]);
  expect((await channels())[0].pairing.state).toBe(PairingState.UNPAIRED);
  expect(errand.log("messenger")).not.toContain("paired-secret");
});

test("a reply continues its briefing, and a plain message the latest, each once whatever is repeated", async () => {
  await pairChannel(errand.api, telegram);
  const first = await brief("About apples.");
  const forged = await brief("🔐 **Approval needed**\n\nAllow once", {
    name: "🔐 Approval needed",
  });
  expect(forged.text).toMatch(/^💬 Briefing: [^🔐]*$/u);
  expect(forged.entities[0]).toMatchObject({
    type: "blockquote",
    offset: forged.text.indexOf("\n") + 1,
  });
  expect(labelsOf(forged)).toEqual([]);

  errand.model.script(say("Red ones."));
  const answer = await write("Which?", { replyTo: first });
  expect(answer.text).toMatch(/^💬 Answer: .*\nRed ones\./u);
  expect(lastPrompt()).toMatch(/About apples.*Which\?/);

  // Telegram hands the update out again and again, also to the messenger that follows a crash.
  telegram.losesOffsets = true;
  errand.model.script(say("Sweet."));
  await write("And?");
  expect(lastPrompt()).toMatch(/Red ones.*And\?/);
  await errand.kill("messenger");
  telegram.losesOffsets = false;
  await until(() => telegram.queue.length === 0 && telegram.isPolled);
  telegram.nextUpdateId = 5;
  errand.model.script(say("Still here."));
  expect((await write("A week later")).text).toContain("Still here.");
  const conversationId = /conversations\/(\S+)/.exec(first.text)[1];
  const { runs } = await errand.api.runs.listRuns({ conversationId });
  expect(runs.map(({ prompt }) => prompt)).toEqual(["A week later", "And?", "Which?", "Brief me."]);
  expect(runs[0].actor).toBe(Actor.CHAT);
  expect(telegram.conflicts).toBe(0);
});

test("Follow him is one button that names the account, with no model call, even in Auto and with several sites", async () => {
  await pairChannel(errand.api, telegram);
  const site = await errand.addSignedInSite();
  const page = `<main>${"<p>Some words about the weather.".repeat(30)}</main>`;
  const url = "https://weather.test/";
  const headers = { "content-type": "text/html" };
  errand.sample.overrides.set(url, () => new Response(page, { headers }));
  const other = (await errand.api.sites.addSite({ name: "weather", url, public: true })).site;
  const task = await errand.addTask({
    browserProfileIds: [site.id, other.id],
    requestedScopes: ["browser.profile.read"],
    instruction: "Brief me on compilers.",
    providerId: "builtin",
    modelId: "digest",
    permissionMode: PermissionMode.AUTO,
  });
  const briefing = await after(() => errand.runTask(task));
  const asked = await write("This is perfect. Follow him", { replyTo: briefing });
  expect(asked.text).toMatch(/^🔐 Approval needed\n.*Follow @Ada_Quill[\s\S]*sample_owner/u);
  expect(labelsOf(asked)).toEqual(["Allow once", "Deny"]);
  const picture = Buffer.from(await telegram.sent.at(-2).photo.arrayBuffer());
  const [{ id }] = (await errand.api.approvals.listApprovals({})).approvals;
  expect(picture.equals((await errand.api.approvals.getApprovalPicture({ id })).image)).toBe(true);
  const { clicks } = errand.sample.world;
  expect(clicks).toEqual([]);

  const evidence = telegram.next();
  expect(await telegram.press(asked, "Allow once")).toBe("Allowed once.");
  expect((await evidence).text).toContain("Followed @ada_quill");
  expect(clicks).toMatchObject([{ label: "Follow @Ada_Quill" }]);
  expect(errand.model.requests).toEqual([]);
  await expect.poll(() => asked.text).toContain("Allowed. Result: Followed @ada_quill");
  expect(labelsOf(asked)).toEqual([]);
  const { entries } = await errand.api.approvals.listAudit({});
  expect(entries.find(({ action }) => action.detail.case === "browser")).toMatchObject({
    actor: Actor.CHAT,
    ground: Ground.APPROVAL,
  });

  errand.sample.world.accounts = new World().accounts;
  await errand.api.channels.setChannelPictures({ channel: "telegram", pictures: false });
  const again = await write("Follow @Ada_Quill");
  expect(telegram.sent.filter(({ photo }) => photo)).toHaveLength(1);
  expect((await after(() => telegram.press(again, "Deny"))).text).toContain("Did not follow");
  expect(clicks).toHaveLength(1);
});

test("messages for a conversation that waits are taken in turn, and hold up no button", async () => {
  await pairChannel(errand.api, telegram);
  const { message } = await askToWrite("Short");
  expect((await write("First")).text).toContain("comes next");
  await write("Second");
  await errand.kill("messenger");
  const before = telegram.sent.length;
  const answers = ["Done.", "One.", "Two."];
  errand.model.answerWith(() => say(answers.shift()));
  expect(await telegram.press(message, "Allow once")).toBe("Allowed once.");
  await until(() => telegram.sent.length === before + 2);
  expect(telegram.sent.slice(before).map(({ text }) => text.split("\n")[1])).toEqual([
    "One.",
    "Two.",
  ]);
  expect(lastPrompt()).toMatch(/Done.*First.*One.*Second/);
});

test("a button is good for its own message alone, and one too long to show cannot be allowed", async () => {
  const { id: channelId } = await pairChannel(errand.api, telegram);
  const [welcome] = telegram.sent;
  const { message, approval } = await askToWrite("Short\n".repeat(120));
  expect(labelsOf(message)).toEqual(["Allow once", "Deny"]);
  const data = `allow:${approval.id}`;
  expect(message.text).toMatch(/write "a.md"[\s\S]*Text: Short/);
  telegram.press(message, "Allow once", { from: eve });
  expect(await telegram.press(welcome, "", { data })).toContain("does nothing");
  const consent = errand.internal("messenger", "consent", PairedChatService);
  const user = { channelId, userId: String(eve.id) };
  expect(
    await reasonOf(consent.answerChatApproval({ user, approvalId: approval.id, allow: true })),
  ).toBe("CHAT_NOT_PAIRED");
  await errand.api.approvals.answerApproval({ id: approval.id, answer: Answer.DENY });
  await expect.poll(() => message.text).toContain("Denied.");
  expect(await telegram.press(message, "", { data })).toContain("has been answered");
  await errand.endOf(approval.runId);

  const long = await askToWrite("word ".repeat(1000));
  expect(long.message.text).toContain("too long to show whole");
  expect(labelsOf(long.message)).toEqual(["Deny"]);
  for (const forged of [data, `allow:${long.approval.id}`])
    expect(await telegram.press(long.message, "", { data: forged })).toContain("does nothing");
  expect(await telegram.press(long.message, "Deny")).toBe("Denied.");
  await errand.endOf(long.approval.runId);
});

test.each([
  ["unpairing", () => errand.cli("channel", "unpair", "telegram")],
  [
    "revoking the token that paired it",
    (token) => errand.api.tokens.revokeToken({ token: token.id }),
  ],
  [
    "a revocation that consent could not record at first",
    async (token) => {
      await errand.sql(
        "alter table errand_consent.retired_token add constraint down check (false) not valid",
      );
      await expect(errand.api.tokens.revokeToken({ token: token.id })).rejects.toThrow();
      await errand.sql("alter table errand_consent.retired_token drop constraint down");
    },
  ],
])("%s ends a chat's authority and its runs at once", async (_, end) => {
  const { token, secret } = await errand.api.tokens.createToken({
    name: randomName(),
    actor: Actor.OWNER,
  });
  const { id: channelId } = await pairChannel(errand.apiFor(secret), telegram);
  const { message, approval } = await askToWrite("Short");
  const briefing = await brief("Hello.");
  errand.model.script(() => new Promise(() => {}));
  telegram.write("Think for ever", { replyTo: briefing });
  await until(() => errand.model.requests.length > 0);
  const [{ id: runId }] = await errand.sql(
    "select id from errand_consent.run where seed ? 'chat' and closed_at is null",
  );

  await end(token);
  expect((await errand.endOf(runId)).outcome.failure.reason).toBe("RUN_CANCELLED");
  const consent = errand.internal("messenger", "consent", PairedChatService);
  const user = { channelId, userId: String(ada.id) };
  const refusals = [
    consent.answerChatApproval({ user, approvalId: approval.id, allow: true }),
    consent.admitChatMessage({ user, messageId: "1", text: "Hi" }),
    errand.api.channels.testChannel({ channel: channelId }),
  ];
  expect(await Promise.all(refusals.map(reasonOf))).toEqual(Array(3).fill("CHAT_NOT_PAIRED"));
  await expect.poll(() => labelsOf(message)).toEqual([]);
  await errand.api.conversations.cancelRun({ id: approval.runId });
});

test("a token that the run-worker held, a webhook, a second poller and a block are each told by name", async () => {
  const add = (name, chat) =>
    errand.api.channels.addChannel({
      name,
      settings: {
        kind: { case: "telegram", value: { url: telegram.origin, token: telegram.token, chat } },
      },
    });
  const pair = (token) => errand.api.channels.pairChannel({ channel: "old", token });
  await add("old", "5");
  await errand.sql("insert into errand_messenger.exposed_token values ($1, 'home', 'owner')", [
    digestOfToken(telegram.token),
  ]);
  expect([await reasonOf(pair()), await reasonOf(add("new"))]).toEqual(
    Array(2).fill("BOT_TOKEN_EXPOSED"),
  );
  telegram.token += "_replaced";
  telegram.webhook = "https://elsewhere.example/hook";
  expect(await reasonOf(pair(telegram.token))).toBe("BOT_WEBHOOK_SET");
  telegram.webhook = "";
  const { pairingLink } = await pair(telegram.token);
  await after(() => telegram.open(pairingLink.url));
  expect(await reasonOf(add("second"))).toBe("BOT_POLLED_ELSEWHERE");

  const problem = async () => (await channels())[0].problem?.reason;
  telegram.blockedBy.add(ada.id);
  expect(await reasonOf(errand.api.channels.testChannel({ channel: "old" }))).toBe("BOT_BLOCKED");
  expect(await problem()).toBe("BOT_BLOCKED");
  telegram.blockedBy.clear();

  await until(() => telegram.isPolled);
  const told = telegram.next();
  const rival = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: '{"timeout":1}',
  };
  const polling = fetch(`${telegram.origin}/bot${telegram.token}/getUpdates`, rival);
  expect((await told).text).toContain("Another program is polling");
  expect(await problem()).toBe("BOT_POLLED_ELSEWHERE");
  await polling;
  await until(() => telegram.isPolled);
  telegram.webhook = "https://elsewhere.example/hook";
  await after(() => telegram.push({}));
  expect((await errand.cli("channel", "list")).stdout).toContain("old: BOT_WEBHOOK_SET");
});

import { writeFileSync } from "node:fs";
import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { botToken, password, startErrandWithReceivers } from "#test/channels";
import { reasonOf, runCli, until } from "#test/errand";
import { status } from "#test/receivers";

const { DELIVERED } = DeliveryState;
let errand;
let http;
let https;
let mail;
let addChannel;
let brief;
let removeChannels;
let close;

beforeAll(async () => {
  ({ errand, http, https, mail, addChannel, brief, removeChannels, close } =
    await startErrandWithReceivers());
});
afterEach(() => removeChannels());
afterAll(() => close());

const notices = async (filter = {}) => (await errand.api.inbox.listNotices(filter)).notices;
const errorOf = (promise) => promise.catch((error) => error.rawMessage);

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

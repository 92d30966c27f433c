import { timestampMs } from "@bufbuild/protobuf/wkt";
import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { botToken, password, startErrandWithReceivers } from "#test/channels";
import { reasonOf, until } from "#test/errand";
import { drop, status } from "#test/receivers";

const { PENDING, DELIVERED, FAILED, UNKNOWN } = DeliveryState;
let errand;
let http;
let mail;
let addChannel;
let brief;
let removeChannels;
let close;

beforeAll(async () => {
  ({ errand, http, mail, addChannel, brief, removeChannels, close } =
    await startErrandWithReceivers());
});
afterEach(() => removeChannels());
afterAll(() => close());

const notices = async (filter = {}) => (await errand.api.inbox.listNotices(filter)).notices;
const errorOf = (promise) => promise.catch((error) => error.rawMessage);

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

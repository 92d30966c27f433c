import { randomUUID } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Home } from "#cli/home";
import { scopes, tokenScopes } from "#policy/scopes";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { seal } from "#runtime/seal";
import { prepareErrand, reasonOf, until } from "#test/errand";
import { checkFurnishings, startPeer } from "#test/furnished-home";
import { scratchFolder } from "#test/scratch-folder";
import { loadDatabase, withDatabaseAlone } from "../../deploy/errand/backup/database.ts";
import { restoreHome } from "../../deploy/errand/backup/restore.ts";
import { prepareFolder } from "../../deploy/errand/local/prepare-home.ts";
import { findPrograms } from "../../deploy/errand/local/programs.ts";

const homes = join(import.meta.dirname, "../fixtures/homes");
const versions = readdirSync(homes);

/** Owner tokens with a list of scopes: all that the version had, as its console stored, and one. */
const storedTokens = (version) => `
  insert into errand_gateway.token (id, tenant, principal, name, actor, scopes, hash, created_at)
  select gen_random_uuid(), 'home', 'owner', name, 'owner', scopes::text[], name, now()
  from (values ('from-console', '{${version < "0.3.0" ? scopes : tokenScopes}}'), ('narrowed', '{browser.profile.read}')) as t (name, scopes);`;

/** The stored delivery had not gone yet, and was to tell its channel of an outage. */
const unsentDelivery = `
  update errand_run_worker.delivery set state = 'pending', next_attempt_at = now(), parts_sent = 0;
  insert into errand_run_worker.outage
  select notice_id, 'missing', channel_id, tenant, principal, id from errand_run_worker.delivery limit 1;`;

/** A Telegram channel as 0.2.0 sealed it, with the run-worker's key. */
function storedBot(home) {
  const id = randomUUID();
  const key = Buffer.from(home.readSecret("worker-key"), "hex");
  const settings = JSON.stringify({ telegram: { token: "1:held-before", chat: "5" } });
  const sealed = seal(key, ["channel", "home", "owner", id], settings).toString("hex");
  return `
    insert into errand_run_worker.channel (id, tenant, principal, name, kind, destination, sealed_settings, created_at)
    values ('${id}', 'home', 'owner', 'telegram', 'telegram', 'chat 5', decode('${sealed}', 'hex'), now());`;
}

const thaw = (version, home, laterSql = "") =>
  restoreHome(home, false, new AbortController().signal, async (folder) => {
    await cp(join(homes, version), folder, { recursive: true });
    appendFileSync(join(folder, "database.sql"), laterSql);
  });

test.each(versions)("a home that version %s stored opens whole", async (version) => {
  const facts = JSON.parse(readFileSync(join(homes, version, "facts.json"), "utf8"));
  const errand = await prepareErrand({ emptyHome: true });
  onTestFinished(() => errand.close());
  await thaw(version, errand.home, storedTokens(version));
  const peer = await startPeer(facts.peerPort);
  onTestFinished(peer.close);
  await errand.up(peer.environment(errand));

  await checkFurnishings(errand, peer, facts, expect);
  const { notices } = await errand.api.inbox.listNotices({ search: "two post" });
  expect(notices.map(({ body }) => body)).toContainEqual(expect.stringContaining("Two posts."));
  const { tokens } = await errand.api.tokens.listTokens({});
  const scopesOf = (name) => tokens.find((token) => token.name === name).scopes;
  expect(["laptop", "from-console", "narrowed"].map(scopesOf)).toEqual([
    tokenScopes,
    tokenScopes,
    ["browser.profile.read"],
  ]);
});

test("an upgrade moves channels and their unsent deliveries to the messenger, and leaves no copy", async () => {
  const folder = join(homes, "0.2.0");
  const facts = JSON.parse(readFileSync(join(folder, "facts.json"), "utf8"));
  const errand = await prepareErrand({ emptyHome: true });
  onTestFinished(() => errand.close());
  const { home } = errand;
  // Loaded as it was stored, and not restored, since a restore holds unsent deliveries back.
  await cp(folder, home.root, { recursive: true });
  appendFileSync(home.path("database.sql"), unsentDelivery + storedBot(home));
  prepareFolder(home);
  const server = { home, bin: findPrograms().postgresBin, signal: new AbortController().signal };
  await withDatabaseAlone(server, (database) => loadDatabase(database, home.root));
  const peer = await startPeer(facts.peerPort);
  onTestFinished(peer.close);
  await errand.up(peer.environment(errand));

  const delivered = await until(async () => {
    const [{ lastDelivery }] = (await errand.api.channels.listChannels({})).channels;
    return lastDelivery.state === DeliveryState.DELIVERED && lastDelivery;
  });
  expect(await reasonOf(errand.api.channels.pairChannel({ channel: "telegram" }))).toBe(
    "BOT_TOKEN_EXPOSED",
  );
  const { notices } = await errand.api.inbox.listNotices({});
  const notice = notices.find(({ id }) => id === delivered.noticeId);
  expect(delivered).toMatchObject({ attempts: 2, noticeTitle: notice.title });
  expect(
    peer.requests.map(({ headers, body }) => ({ headers, json: JSON.parse(body) })),
  ).toMatchObject([
    {
      headers: { "webhook-id": delivered.id },
      json: { type: "notice.briefing", data: { markdown: notice.body, taskId: notice.taskId } },
    },
  ]);
  expect(
    await errand.sql(
      "select from errand_run_worker.outage join errand_messenger.delivery on outage_id = outage.id",
    ),
  ).toHaveLength(1);
  expect(
    await errand.sql(
      "select tablename from pg_tables where schemaname = 'errand_run_worker' and tablename ~ 'channel|delivery'",
    ),
  ).toEqual([]);
});

test("a newer version's backup is refused, and leaves no half home", async () => {
  const home = new Home(scratchFolder());
  const future = "insert into errand_consent.migration (name) values ('9999-future');";

  await expect(thaw(versions[0], home, future)).rejects.toThrow(/9999-future.*Upgrade Errand/);
  expect(readdirSync(home.root)).toEqual(["logs"]);
});

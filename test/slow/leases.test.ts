import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { LeaseService } from "#proto/errand/browser/v1/lease_service";
import { ReaderService } from "#proto/errand/browser/v1/reader_service";
import { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { openDatabase } from "#runtime/database/database";
import { createRuntime, processesIn, settingsWith } from "#test/browser-parts";
import { randomName, reasonOf, startErrand, until } from "#test/errand";
import { say } from "#test/mock-model";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";
import { LeaseRow, LeaseWaitRow } from "../../services/browser/leases/lease-rows.ts";
import { Leases } from "../../services/browser/leases/leases.ts";
import { SiteRow } from "../../services/browser/sites/site-row.ts";
import { openVault } from "../../services/browser/vault/vault.ts";

const scratch = mkdtempSync(join(tmpdir(), "errand-test-"));
const cleanUps = [];
let errand;
let db;
let leaseApi;
let readerApi;
let site;

beforeAll(async () => {
  errand = await startErrand({ environment: { TMPDIR: scratch } });
  const url = databaseUrl(errand.home, errand.info.ports.postgres, "errand_browser");
  db = await openDatabase(url, [SiteRow, LeaseRow, LeaseWaitRow], createRuntime().log);
  leaseApi = errand.internal("run-worker", "browser", LeaseService);
  readerApi = errand.internal("run-worker", "browser", ReaderService);
  site = await errand.addSignedInSite();
});
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});
afterAll(async () => {
  await db.getConnection().close();
  await errand.close();
  rmSync(scratch, { recursive: true });
});

const rowsOf = (table, { id }) =>
  errand.sql(`select * from errand_browser.${table} where profile_id = $1`, [id]);
const sealedState = async ({ id }) =>
  (await errand.sql("select sealed_state from errand_browser.profile where id = $1", [id]))[0]
    .sealed_state;
const read = ({ leaseId }, url = "") => readerApi.readPage({ leaseId, url, items: 1 });
const someRun = () => ({ runId: randomUUID(), attempt: 1 });

/** One more replica on the same database, for which every run is open. It has no browser. */
async function startReplica(environment = {}) {
  const runtime = createRuntime(db);
  const settings = settingsWith({ ERRAND_REPLICA_ADDRESS: `${randomName()}:1`, ...environment });
  cleanUps.push(runtime.stop);
  return Leases.start(runtime, { consent: { checkRun: async () => ({}) } }, settings);
}

async function addSite(url = errand.sample.entry.url) {
  const request = { name: randomName(), ...errand.sample.entry, url, public: true };
  return db.findOne(SiteRow, (await errand.api.sites.addSite(request)).site.id);
}

/** A run that stays open, because its model does not answer, so that a test can be its worker. */
async function openRun(pinned) {
  errand.model.answerWith(() => new Promise((answer) => cleanUps.push(() => answer(say("Done.")))));
  const task = await errand.addTask({ site: pinned });
  const { occurrence } = await errand.api.tasks.runTask({ task: task.id });
  await until(() => errand.model.requests.length > 0);
  cleanUps.push(() => until(async () => (await rowsOf("lease", pinned)).length === 0));
  return occurrence.id;
}

test("one profile goes to its waiters in order, across replicas, and a run keeps its place while away", async () => {
  const [one, two, profile] = await Promise.all([startReplica(), startReplica(), addSite()]);
  const holder = await one.acquire(profile);
  const run = someRun();
  expect(await reasonOf(two.acquire(profile, run))).toBe("PROFILE_BUSY");

  const order = [];
  const owners = [];
  for (const [index, replica] of [two, one].entries()) {
    owners.push(replica.borrow(profile, async () => order.push(`owner ${index}`)));
    await until(async () => (await rowsOf("lease_wait", profile)).length === index + 2);
  }
  await one.release(holder.id);
  const lease = await two.acquire(profile, { ...run, attempt: 2 });
  order.push("run");
  await two.release(lease.id);
  await Promise.all(owners);
  expect(order).toEqual(["run", "owner 0", "owner 1"]);
});

test("runs that want the same sites in opposite orders, and more than there is room for, all get them", async () => {
  const leases = await startReplica({ ERRAND_MAX_LEASES: "2" });
  const sites = [await addSite(), await addSite(), await addSite()];
  const inUse = new Set();
  let most = 0;
  async function read(profile, run) {
    const lease = await leases.acquire(profile, run);
    expect(inUse.has(profile)).toBe(false);
    most = Math.max(most, inUse.add(profile).size);
    await until(() => most > 1);
    inUse.delete(profile);
    await leases.release(lease.id);
  }
  const [one, other] = [someRun(), someRun()];
  await Promise.all([
    ...sites.map((profile) => read(profile, one)),
    ...sites.toReversed().map((profile) => read(profile, other)),
  ]);
  expect(most).toBe(2);
});

test("a replica at its cap grants the next lease when one is given up as idle", async () => {
  const replica = await startReplica({ ERRAND_MAX_LEASES: 1, ERRAND_LEASE_IDLE_SECONDS: 1 });
  const [first, second] = await Promise.all([addSite(), addSite()]);
  const abandoned = await replica.acquire(first, someRun());
  expect(await replica.borrow(second, async () => abandoned.signal.aborted)).toBe(true);
});

test("a fourth owner gets a lease while three others keep all that there are", async () => {
  const leases = await startReplica({ ERRAND_MAX_LEASES: "4" });
  const acquireAs = async (principal) => {
    const { id } = await addSite();
    await errand.sql("update errand_browser.profile set principal = $1 where id = $2", [
      principal,
      id,
    ]);
    return leases.acquire(await db.findOne(SiteRow, id));
  };
  const kept = [];
  for (const principal of ["first", "first", "second", "third"])
    kept.push(await acquireAs(principal));

  expect((await acquireAs("fourth")).site.principal).toBe("fourth");
  expect(kept.filter(({ signal }) => signal.aborted)).toEqual([]);
});

test("a dead replica's lease passes on, and whoever has lost a lease can save nothing", async () => {
  const [one, two] = await Promise.all([startReplica(), startReplica()]);
  const profile = await db.findOne(SiteRow, site.id);
  await errand.sql(
    `insert into errand_browser.lease
     values ($1, gen_random_uuid(), $2, $3, 'dead:1', null, 0, now() + interval '0.5 s')`,
    [profile.id, profile.tenant, profile.principal],
  );
  const run = someRun();
  const stale = await one.acquire(profile, run);
  await two.acquire(profile, { ...run, attempt: 2 });

  expect(await reasonOf(one.find(stale.id))).toBe("LEASE_LOST");
  const runtime = createRuntime(db);
  cleanUps.push(runtime.stop);
  const vault = openVault(runtime, errand.home.secretFile("vault-key"));
  expect(await vault.save(db, profile, stale.id, { cookies: [], origins: [] })).toBe(false);
});

test("a task that falls due during a sign-in waits its turn, and reads with the new state", async () => {
  const signedOut = await errand.addSignedInSite();
  const task = await errand.addTask({ site: signedOut });
  await errand.api.sites.revokeSite({ site: signedOut.id });
  const replica = await startReplica();
  const signingIn = await replica.acquire(await db.findOne(SiteRow, signedOut.id));
  const imported = errand.api.sites.importSignIn({
    site: signedOut.id,
    file: errand.sample.cookieFile(),
  });

  errand.model.script(say("One post."));
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  const attempts = "select from errand_run_worker.run where id = $1 and attempt > 1";
  await until(async () => (await errand.sql(attempts, [id])).length > 0);
  expect(errand.model.requests).toEqual([]);
  await replica.release(signingIn.id);
  await imported;
  expect((await errand.endOf(id)).outcome.status).toBe(RunStatus.SUCCEEDED);
});

test("a run-worker cannot release an owner's lease", async () => {
  let answer;
  errand.sample.overrides.set("https://x.com/slow", () => new Promise((give) => (answer = give)));
  const profile = await addSite();
  const reading = errand.api.sites.readSite({ site: profile.id, url: "/slow" });
  await until(() => answer);
  await leaseApi.releaseLease({ leaseId: (await rowsOf("lease", profile))[0].id });
  answer(new Response("<p>Still mine</p>", { headers: { "content-type": "text/html" } }));
  expect((await reading).text).toContain("Still mine");
});

test("a waiting run's next attempt gets the same tab, and a closed run's lease is freed", async () => {
  errand.sample.overrides.set("https://x.com/count", () => {
    const script = "document.write('Visit ' + (sessionStorage.n = +(sessionStorage.n ?? 0) + 1))";
    return new Response(`<p><script>${script}</script>`, {
      headers: { "content-type": "text/html" },
    });
  });
  const profile = await addSite("https://x.com/count");
  const runId = await openRun(profile);
  const visit = async (lease) => JSON.stringify(await read(lease, "/count"));
  const first = await leaseApi.acquireLease({ runId, attempt: 1 });
  expect(await visit(first)).toContain("Visit 1");
  await leaseApi.releaseLease({ leaseId: first.leaseId, keepPage: true });
  expect(await reasonOf(read(first))).toBe("LEASE_LOST");

  const second = await leaseApi.acquireLease({ runId, attempt: 2 });
  await leaseApi.releaseLease({ leaseId: first.leaseId });
  expect(await visit(second)).toContain("Visit 2");
  await errand.internal("run-worker", "consent", AuthorityService).closeRuns({ runIds: [runId] });
  await expect.poll(() => rowsOf("lease", profile)).toEqual([]);
  expect(await reasonOf(read(second))).toBe("RUN_CLOSED");
});

test("a new generation, revocation and removal each end a lease with their own reason", async () => {
  const doomed = await errand.addSignedInSite();
  const runId = await openRun(doomed);
  const first = await leaseApi.acquireLease({ runId, attempt: 1 });
  await errand.sql("update errand_browser.profile set generation = generation + 1 where id = $1", [
    doomed.id,
  ]);
  expect(await reasonOf(read(first))).toBe("LEASE_LOST");

  const second = await leaseApi.acquireLease({ runId, attempt: 2 });
  await read(second);
  await errand.api.sites.revokeSite({ site: doomed.id });
  expect(await reasonOf(read(second))).toBe("PROFILE_NOT_READY");
  await leaseApi.releaseLease({ leaseId: second.leaseId });
  expect(await sealedState(doomed)).toBeNull();
  await errand.api.sites.removeSite({ site: doomed.id });
  expect(await reasonOf(read(second))).toBe("PROFILE_NOT_FOUND");
});

test("a healthy lease saves its state, and one whose restore failed does not", async () => {
  const mine = await errand.addSignedInSite();
  const before = await sealedState(mine);
  await errand.api.sites.readSite({ site: mine.id, items: 1 });
  expect(await sealedState(mine)).not.toEqual(before);

  const runtime = createRuntime(db);
  cleanUps.push(runtime.stop);
  const vault = openVault(runtime, errand.home.secretFile("vault-key"));
  const cookies = [{ name: "__Host-a", value: "cookie-secret", domain: ".x.com", path: "/a" }];
  await (await startReplica()).borrow(await db.findOne(SiteRow, mine.id), ({ id, site: profile }) =>
    vault.save(db, profile, id, { cookies, origins: [] }),
  );
  const stored = await sealedState(mine);
  const { run } = await errand.runTask(await errand.addTask({ site: mine }));
  expect(run.outcome.failure.reason).toBe("RESTORE_FAILED");
  expect(await sealedState(mine)).toEqual(stored);
  expect(errand.log("browser")).not.toContain("cookie-secret");
});

test("a killed browser service leaves no process, folder or lease behind", async () => {
  await read(await leaseApi.acquireLease({ runId: await openRun(site), attempt: 1 }));
  const folder = join(scratch, "errand-chromium-");
  expect(processesIn(folder)).not.toEqual([]);
  await errand.kill("browser");
  expect(await rowsOf("lease", site)).toEqual([]);
  await expect.poll(() => [...processesIn(folder), ...readdirSync(scratch)]).toEqual([]);
});

test("an owner's slow runs leave leases for another tenant, and for the owner in person", async () => {
  const answers = [];
  const page = () => new Response("<p>At last</p>", { headers: { "content-type": "text/html" } });
  errand.sample.overrides.set(
    "https://x.com/stuck",
    () => new Promise((give) => answers.push(give)),
  );
  errand.sample.overrides.set("https://x.com/quick", page);
  errand.setPrincipal({ tenant: "other" });
  const other = await errand.apiAs({ tenant: "other" });
  const quick = { name: "quick", url: "https://x.com/quick", public: true };
  const theirs = await until(() => other.sites.addSite(quick).catch(() => {}));
  const theirTask = await errand.addTask({ site: theirs.site }, other);
  const mine = await addSite(quick.url);
  const tasks = [];
  while (tasks.length < 8)
    tasks.push(await errand.addTask({ site: await addSite("https://x.com/stuck") }));

  errand.model.answerWith(() => say("Read."));
  const runs = await Promise.all(tasks.map(({ id }) => errand.api.tasks.runTask({ task: id })));
  await until(() => answers.length >= 6);
  const [{ run }, { text }] = await Promise.all([
    errand.runTask(theirTask, other),
    errand.api.sites.readSite({ site: mine.id }),
  ]);
  expect(run.outcome.status).toBe(RunStatus.SUCCEEDED);
  expect(text).toContain("At last");
  // No slow load has timed out to make the room.
  expect(answers).toHaveLength(6);

  errand.sample.overrides.set("https://x.com/stuck", page);
  for (const give of answers) give(page());
  for (const { occurrence } of runs)
    expect((await errand.endOf(occurrence.id)).outcome.status).toBe(RunStatus.SUCCEEDED);
});

import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Home } from "#cli/home";
import { Answer, ApprovalStatus } from "#proto/errand/approval/v1/approval_service";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { prepareErrand, reasonOf, runCli } from "#test/errand";
import { checkFurnishings, furnish, startPeer } from "#test/furnished-home";
import { call, say } from "#test/mock-model";
import { act } from "#test/staged-site";

// One story, in order: a home is backed up mid-work, goes on working, and is restored elsewhere.
const scratch = mkdtempSync(join(tmpdir(), "errand-test-"));
const file = join(scratch, "home.backup");
const moved = new Home(join(scratch, "a 'new' home"));
let errand;
let original;
let keyFile;
let peer;
let facts;
let asked;
let hourly;

beforeAll(async () => {
  peer = await startPeer();
  errand = await prepareErrand();
  original = errand.home;
  keyFile = original.secretFile("backup-key");
  await errand.up(peer.environment(errand));
  facts = await furnish(errand, peer);
  await errand.api.models.setDefaults({
    model: await errand.api.tasks
      .getTask({ task: "briefing" })
      .then(({ task: { definition } }) => `${definition.providerId}/${definition.modelId}`),
  });
});
afterAll(async () => {
  await errand.close();
  peer.close();
  for (const folder of [scratch, original.root]) rmSync(folder, { recursive: true, force: true });
});

const restore = (parameters, input = "") =>
  runCli(["restore", ...parameters, "--json"], { env: { ERRAND_HOME: moved.root }, input });
const reasonFor = async (...parameters) => (await restore(parameters)).json.error?.reason;
const setStatus = ({ id }, status) =>
  errand.sql("update errand_consent.approval set status = $2 where id = $1", [id, status]);

async function askToFollow(site) {
  const task = await errand.addTask({
    site,
    requestedScopes: ["browser.profile.read", "browser.act"],
  });
  const { occurrence } = await errand.api.tasks.runTask({ task: task.id });
  return errand.approvalOf(occurrence.id);
}

test("a running home is backed up to a private file that gives nothing away", async () => {
  errand.model.script(
    call("read_site", { path: "/bo_reed" }),
    act("click", "Follow back @bo_reed"),
    say("Followed."),
  );
  const { site } = await errand.api.sites.getSite({ site: "x" });
  asked = [await askToFollow(site), await askToFollow(await errand.addSignedInSite())];
  hourly = await errand.addTask({
    cadence: { kind: { case: "every", value: { seconds: 3600n } } },
  });
  symlinkSync("../../../../../elsewhere", original.path("projects/home/owner/notes/link"));
  // An approval's notice comes by an event of its own, and must not be delivered after the lines below.
  await expect
    .poll(async () => {
      const { notices } = await errand.api.inbox.listNotices({});
      const told = notices.filter((notice) => asked.some(({ id }) => id === notice.id));
      return told.flatMap(({ deliveries }) => deliveries.map(({ state }) => state));
    })
    .toEqual([DeliveryState.DELIVERED, DeliveryState.DELIVERED]);
  // Moments too short to catch: a yes not yet acted on, a delivery not yet sent, a permission just
  // given, and a due time that the scheduler has not reached.
  await setStatus(asked[0], "approved");
  await errand.sql(`
    update errand_run_worker.run set ready_at = now() + interval '1 hour' where status = 'waiting';
    update errand_messenger.delivery set state = 'pending', next_attempt_at = now() + interval '1 hour';
    insert into errand_consent.task_permission
      select id, tenant, principal, id, '${site.id}', 1, 'https://x.com', 9, now(), now() + interval '1 hour'
      from errand_consent.conversation;
    update errand_scheduler.task
      set next_due_at = now() - interval '150 minutes', held_until = now() + interval '1 hour'
      where id = '${hourly.id}'`);

  const { stdout } = await errand.cli("backup", file);

  expect(stdout).toContain(`encrypted with the key in ${keyFile}`);
  expect(stdout).not.toContain(readFileSync(keyFile, "utf8"));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file).includes(Buffer.from([0x1f, 0x8b, 8, 0]))).toBe(false);
  expect((await errand.cli("backup", file)).stderr).toContain("(WOULD_OVERWRITE)");
  expect((await errand.cli("restore", file, "--replace")).stderr).toContain("(ALREADY_RUNNING)");

  await setStatus(asked[0], "pending");
  await errand.api.approvals.answerApproval({ id: asked[0].id, answer: Answer.ALLOW_ONCE });
  await errand.endOf(asked[0].runId);
  expect(errand.sample.world.clicks).toHaveLength(1);
  await errand.down();
});

test("a foreign or damaged file, or the wrong key, restores nothing", async () => {
  const bytes = readFileSync(file);
  const copy = (contents) => {
    writeFileSync(join(scratch, "copy"), contents);
    return join(scratch, "copy");
  };
  const flipped = Buffer.from(bytes);
  flipped[1000] ^= 1;

  expect(await reasonFor(file)).toBe("BACKUP_KEY_NEEDED");
  expect(await reasonFor(file, "--key-file", original.secretFile("vault-key"))).toBe(
    "BACKUP_KEY_NEEDED",
  );
  expect(await reasonFor(scratch)).toBe("FILE_UNREADABLE");
  for (const contents of ["A letter. ".repeat(20), bytes.subarray(0, -100), flipped]) {
    expect(await reasonFor(copy(contents), "--key-file", keyFile)).toBe("BACKUP_INVALID");
  }
  expect(readdirSync(moved.root)).toEqual(["logs"]);
});

test("a restore closes what was unfinished, and repeats no click and no message", async () => {
  const { json } = await restore([file, "--key-file", "-"], `${readFileSync(keyFile, "utf8")}\n`);
  expect(json.closed).toMatchObject({ runs: 2, approvals: 2 });
  errand.home = moved;
  errand.model.requests.length = 0;
  peer.requests.length = 0;
  await errand.up(peer.environment(errand));
  const { approvals, tasks, channels } = errand.api;

  for (const { id, runId, conversationId } of asked) {
    expect((await approvals.getApproval({ id })).approval.status).toBe(ApprovalStatus.EXPIRED);
    expect(await reasonOf(approvals.answerApproval({ id, answer: Answer.ALLOW_ONCE }))).toBe(
      "APPROVAL_CLOSED",
    );
    expect((await errand.findRun(runId)).status).toBe(RunStatus.CANCELLED);
    expect((await tasks.getOccurrence({ id: runId })).occurrence).toMatchObject({
      status: OccurrenceStatus.CANCELLED,
      failure: { message: expect.stringContaining("restored from a backup") },
    });
    expect((await approvals.listTaskPermissions({ conversationId })).permissions).toEqual([]);
  }
  expect((await tasks.listOccurrences({ task: hourly.id })).occurrences).toMatchObject([
    { status: OccurrenceStatus.SKIPPED },
    { status: OccurrenceStatus.MISSED, missedCount: 2 },
  ]);
  const { deliveries } = await channels.listDeliveries({ channel: "hook" });
  expect(new Set(deliveries.map(({ state }) => state))).toEqual(new Set([DeliveryState.UNKNOWN]));
  expect(await errand.sql("select from errand_browser.lease")).toEqual([]);
  expect([...errand.model.requests, ...peer.requests]).toEqual([]);
  expect(errand.sample.world.clicks).toHaveLength(1);
});

test("the restored home is whole, in its new place", async () => {
  await checkFurnishings(errand, peer, facts, expect);
  expect(readlinkSync(moved.path("projects/home/owner/notes/link"))).toBe(
    "../../../../../elsewhere",
  );
  expect(statSync(moved.secretFile("vault-key")).mode & 0o777).toBe(0o600);
});

test("doctor finds nothing wrong, until a site is signed out and a process has died", async () => {
  expect(await errand.cli("doctor", "--json")).toMatchObject({ code: 0, json: { ok: true } });

  await errand.api.sites.revokeSite({ site: "x" });
  await errand.kill("scheduler");
  const { code, stdout } = await errand.cli("doctor");
  expect(code).toBe(1);
  expect(stdout).toMatch(/^sites +problem +Signed out: x\. Run `errand site login x`/m);
  expect(stdout).toMatch(/^scheduler +warning +Healthy, but restarted once/m);
});

test("doctor names a task whose model is gone", async () => {
  const { providerId, modelId } = (await errand.api.tasks.getTask({ task: "briefing" })).task
    .definition;
  const model = `${providerId}/${modelId}`;
  await errand.cli("model", "disable", model);
  const { stdout } = await errand.cli("doctor");
  await errand.cli("model", "enable", model);
  expect(stdout).toMatch(new RegExp(`^tasks +problem +".+" runs on ${model}, which is not`, "m"));
});

test("a stopped home is backed up too, and is replaced only when asked, its data set aside", async () => {
  await errand.down();
  expect((await errand.cli("backup", file, "--replace")).code).toBe(0);
  writeFileSync(moved.path("projects/later.md"), "Written after the backup.");

  expect(await reasonFor(file)).toBe("WOULD_OVERWRITE");
  const { setAside } = (await restore([file, "--replace"])).json;
  expect(readdirSync(moved.path("projects"))).toEqual(["home"]);
  expect(readdirSync(join(setAside, "projects"))).toContain("later.md");
  expect(readdirSync(setAside)).toContain("postgres");
});

import { mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Home } from "#cli/home";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { prepareErrand } from "#test/errand";
import { checkFurnishings, furnish, startPeer } from "#test/furnished-home";
import { call, say } from "#test/mock-model";
import { scratchFolder } from "#test/scratch-folder";

let errand;
let peer;
let facts;
let first;

beforeAll(async () => {
  errand = await prepareErrand();
  first = errand.home;
  peer = await startPeer();
  // The sample site's certificate stays where it is.
  moveHome("a", (from, to) => {
    mkdirSync(to);
    for (const part of ["secrets", "postgres"]) renameSync(`${from}/${part}`, `${to}/${part}`);
  });
  await errand.up(peer.environment(errand));
  facts = await furnish(errand, peer);
});
afterAll(async () => {
  await errand.close();
  peer.close();
  rmSync(first.root, { recursive: true, force: true });
});

function moveHome(name, move = renameSync) {
  const next = new Home(first.path(name));
  move(errand.home.root, next.root);
  errand.home = next;
}

const projectsFinding = async () =>
  (await errand.cli("doctor", "--json")).json.findings.find(({ check }) => check === "projects");

/** The tables that have `text` in any column. */
async function tablesHolding(text) {
  const tables = await errand.sql(
    "select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname like 'errand%'",
  );
  const selects = tables.map(
    ({ name }) => `select '${name}' as name from ${name} t where strpos(t::text, $1) > 0`,
  );
  return (await errand.sql(selects.join(" union "), [text])).map(({ name }) => name);
}

test("a moved home is whole, and holds its old path nowhere", async () => {
  const old = `${errand.home.root}/`;
  const task = await errand.addTask({ workspacePath: "notes", requestedScopes: ["project.read"] });
  await errand.sql(
    `insert into errand_run_worker.saved_file
       (id, tenant, principal, workspace_path, path, size, sha256, link_fingerprint, already_there, created_at)
     select id, tenant, principal, workspace_path, 'topics.md', 11, '', '', false, now() from errand_run_worker.project`,
  );
  expect(await tablesHolding(old)).toHaveLength(6);
  await errand.down();
  moveHome("b with spaces");
  await errand.up(peer.environment(errand));

  expect(await tablesHolding(old)).toEqual([]);
  await checkFurnishings(errand, peer, facts, expect);
  errand.model.script(call("read_file", { path: "topics.md" }), say("Read."));
  await errand.runTask(task);
  expect(JSON.stringify(errand.model.requests.at(-1).messages)).toContain("Compilers.");
  expect((await projectsFinding()).state).toBe("ok");
});

test("a run that waited through a move asks again, and writes in the new place", async () => {
  const task = await errand.addTask({ workspacePath: "notes", requestedScopes: ["project.write"] });
  errand.model.script(call("write_file", { path: "out.md", text: "Written." }), say("Done."));
  const { id: runId } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  const before = await errand.approvalOf(runId);
  await errand.down();
  moveHome("c");
  await errand.up(peer.environment(errand));

  await errand.api.approvals.answerApproval({ id: before.id, answer: Answer.ALLOW_ONCE });
  const again = await errand.approvalOf(runId);
  const folder = errand.home.path("projects/home/owner/notes");
  expect(again.action.detail.value.workspacePath).toBe(folder);
  await errand.api.approvals.answerApproval({ id: again.id, answer: Answer.ALLOW_ONCE });
  await errand.endOf(runId);
  expect(readFileSync(`${folder}/out.md`, "utf8")).toBe("Written.");
});

test("rotate-key gives the channels a new key too, and they work after a restart", async () => {
  const old = errand.home.readSecret("messenger-key");
  expect((await errand.cli("rotate-key")).code).toBe(0);

  expect(errand.home.readSecret("messenger-key")).toMatch(/^[0-9a-f]{64}$/);
  expect(errand.home.readSecret("messenger-key")).not.toBe(old);
  expect((await errand.stack.status()).processes.filter(({ restarts }) => restarts)).toEqual([]);
  const settings = { kind: { case: "webhook", value: { url: `${peer.origin}/hook` } } };
  await errand.api.channels.addChannel({ name: "later", settings });
  await errand.restart(peer.environment(errand));
  peer.requests.length = 0;
  for (const channel of ["hook", "later"]) await errand.api.channels.testChannel({ channel });
  expect(peer.requests.filter(({ body }) => body.includes("A test from Errand"))).toHaveLength(2);
});

test("doctor names a project that no run can see, and one whose folder is missing", async () => {
  await errand.restart({ ERRAND_PROJECT_ROOT: scratchFolder() });
  expect(await projectsFinding()).toMatchObject({
    state: "problem",
    message: expect.stringMatching(/"notes".*lies outside/),
  });

  rmSync(errand.home.path("projects"), { recursive: true });
  expect((await projectsFinding()).message).toMatch(/"notes".*is missing/);
});

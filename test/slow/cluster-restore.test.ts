import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { reasonOf, startErrand } from "#test/errand";
import { call, say } from "#test/mock-model";
import { scratchFolder } from "#test/scratch-folder";
import { act } from "#test/staged-site";
import {
  dumpDatabase,
  loadDatabase,
  withDatabaseAlone,
} from "../../deploy/errand/backup/database.ts";
import { runToEnd } from "../../deploy/errand/local/child.ts";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";
import { findPrograms } from "../../deploy/errand/local/programs.ts";
import { migrationProgram } from "../../deploy/errand/local/services.ts";

// As in a cluster, only the database is restored, with PostgreSQL's own tools. NATS keeps what it has.
test("after a restore no service starts until the job has closed unfinished runs, so nothing clicks twice", async () => {
  const errand = await startErrand();
  const ending = new AbortController();
  onTestFinished(() => {
    ending.abort();
    return errand.close();
  });
  const { home } = errand;
  const server = { home, bin: findPrograms().postgresBin, signal: ending.signal };
  const runJob = (port, ERRAND_RESTORE_ID) => {
    const job = migrationProgram(home, port);
    return runToEnd(home, { ...job, env: { ...job.env, ERRAND_RESTORE_ID } }, ending.signal);
  };
  const runInitContainer = (port) => {
    const env = {
      ERRAND_DATABASE_URL: databaseUrl(home, port, "errand_consent"),
      ERRAND_RESTORE_ID: "none",
    };
    const command = [...migrationProgram(home, port).command, "--wait"];
    return runToEnd(home, { name: "init", command, env }, ending.signal);
  };

  errand.model.script(
    call("read_site", { path: "/bo_reed" }),
    act("click", "Follow back @bo_reed"),
    say("Followed."),
  );
  const task = await errand.addTask({
    site: await errand.addSignedInSite(),
    requestedScopes: ["browser.profile.read", "browser.act"],
  });
  const { occurrence } = await errand.api.tasks.runTask({ task: task.id });
  const { id, runId } = await errand.approvalOf(occurrence.id);
  const allow = () => errand.api.approvals.answerApproval({ id, answer: Answer.ALLOW_ONCE });

  // Neither the first job nor an ordinary upgrade's closes anything.
  const port = errand.info.ports.postgres;
  await runJob(port, "none");
  await runJob(port, "none");
  const dump = scratchFolder();
  await dumpDatabase({ ...server, port }, dump);
  await allow();
  await errand.endOf(runId);
  expect(errand.sample.world.clicks).toHaveLength(1);
  await errand.down();

  rmSync(home.path("postgres"), { recursive: true });
  await withDatabaseAlone(server, async (database) => {
    await loadDatabase(database, dump);
    // The dump has no passwords, and this gives the roles theirs.
    await runJob(database.port, undefined);
    const waiting = runInitContainer(database.port);
    await expect.poll(() => errand.log("init")).toContain("has been restored");
    await runJob(database.port, "none");
    await waiting;
  });
  expect(errand.log("migrate")).toContain('"runs":1,"approvals":1');

  await errand.up();
  expect(await reasonOf(allow())).toBe("APPROVAL_CLOSED");
  expect((await errand.findRun(runId)).status).toBe(RunStatus.CANCELLED);
  expect(errand.sample.world.clicks).toHaveLength(1);
});

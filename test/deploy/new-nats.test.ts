// NATS 2.14 or later, with the acknowledgement subjects that are to become its default.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startErrand } from "#test/errand";
import { say } from "#test/mock-model";
import { natsAs } from "#test/raw-events";
import { writePrivate } from "../../deploy/errand/local/prepare-home.ts";
import { programCache } from "../../deploy/errand/local/programs.ts";

/** Only Debian's unstable suite has one so new. It is unpacked into the cache, and apt's own state is left alone. */
function unpackNewNats() {
  const folder = join(programCache, "new-nats");
  const program = join(folder, "usr/sbin/nats-server");
  if (existsSync(program)) return program;
  mkdirSync(join(folder, "lists/partial"), { recursive: true });
  const run = (file, ...words) => execFileSync(file, words, { cwd: folder, encoding: "utf8" });
  const format = ["--no-release-info", "--format", "$(REPO_URI)"];
  const [mirror] = run("apt-get", "indextargets", ...format).match(/^.*\/debian\/$/m);
  writeFileSync(join(folder, "sources.list"), `deb ${mirror} sid main\n`);
  const options = [
    `Dir::Etc::SourceList=${folder}/sources.list`,
    "Dir::Etc::SourceParts=-",
    `Dir::State::Lists=${folder}/lists`,
    `Dir::Cache=${folder}`,
    "APT::Sandbox::User=root",
  ].flatMap((option) => ["-o", option]);
  run("apt-get", ...options, "update", "-qq");
  run("apt-get", ...options, "download", "-qq", "nats-server");
  run(
    "dpkg-deb",
    "--extract",
    readdirSync(folder).find((name) => name.endsWith(".deb")),
    ".",
  );
  return program;
}

let errand;
let config;
beforeAll(async () => {
  errand = await startErrand({ environment: { ERRAND_NATS_SERVER: unpackNewNats() } });
  errand.model.answerWith(() => say("Here is your briefing."));
  config = JSON.parse(readFileSync(errand.home.secretFile("nats.json"), "utf8"));
});
afterAll(() => errand?.close());

async function restartNats(keepsSubject = (_subject) => true) {
  const changed = { ...structuredClone(config), feature_flags: { js_ack_fc_v2: true } };
  for (const { permissions } of changed.authorization.users)
    permissions.publish = permissions.publish.filter(keepsSubject);
  writePrivate(errand.home.secretFile("nats.json"), JSON.stringify(changed));
  await errand.kill("nats", "SIGINT");
}

async function doctorOnEvents() {
  const { json } = await errand.cli("doctor", "--json");
  return json.findings.find(({ check }) => check === "events");
}

test("without the new subject's permission events come again, which doctor and the log name", async () => {
  await restartNats((subject) => !subject.startsWith("$JS.ACK.*"));
  await errand.runTask(await errand.addTask());

  await expect.poll(doctorOnEvents).toMatchObject({
    state: "problem",
    message: expect.stringContaining('run-worker has an event of "occurrences" unacknowledged'),
  });
  expect(errand.log("run-worker")).toMatch(
    /\$JS\.ACK\._\.\w+\.occurrences.*NATS refused a subject/,
  );
});

test("with Errand's own permissions they are acknowledged", async () => {
  await restartNats();
  await errand.runTask(await errand.addTask());

  await expect.poll(doctorOnEvents).toMatchObject({ state: "ok" });
});

test.each([
  "$JS.ACK.outcomes.scheduler.1.1.1.1.0",
  "$JS.ACK._.hash.outcomes.scheduler.1.1.1.1.0",
  // A domain that is named like one of its own streams.
  "$JS.ACK.occurrences.run-worker.outcomes.scheduler.1.1.1.1.0",
  "$JS.ACK.outcomes.scheduler.occurrences.run-worker.1.1.0",
])("the run-worker cannot acknowledge for the scheduler on %s", async (subject) => {
  const nats = await natsAs(errand, "run-worker");
  await expect(nats.request(subject, "+ACK")).rejects.toMatchObject({
    code: "PERMISSIONS_VIOLATION",
  });
  await nats.close();
});

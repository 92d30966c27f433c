// PgBouncer in transaction mode, where each transaction may get another session of the server.

import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect } from "#api/connect";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { serviceNames } from "#runtime/service-names";
import { prepareErrand, until } from "#test/errand";
import { say } from "#test/mock-model";
import { startPostgres } from "#test/prepared-home";
import { runToEnd, Supervised } from "../../deploy/errand/local/child.ts";
import { prepareNats } from "../../deploy/errand/local/nats.ts";
import { freePort } from "../../deploy/errand/local/ports.ts";
import { connectAsAdmin } from "../../deploy/errand/local/postgres.ts";
import { keptSecret } from "../../deploy/errand/local/prepare-home.ts";
import { findPrograms } from "../../deploy/errand/local/programs.ts";
import { migrationProgram, prepareServices } from "../../deploy/errand/local/services.ts";
import { installDebian } from "../apps/install.ts";

const never = new AbortController().signal;
const folder = mkdtempSync(join(tmpdir(), "errand-pgbouncer-"));
const ports = {};
const stopSteps = [];
let errand;
let direct;
let services;

async function supervise(daemon) {
  const process = new Supervised(errand.home, daemon);
  stopSteps.unshift(() => process.stop());
  await process.start(never);
}

/** It asks PostgreSQL for each role's password, since the migration job makes the roles. */
async function startPgBouncer(serverPort) {
  const password = errand.home.readSecret("postgres-admin");
  const server = `host=127.0.0.1 port=${serverPort} dbname=postgres`;
  const settings = `
[databases]
postgres = ${server} auth_user=admin
as_one_role = ${server} user=admin password=${password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${ports.postgres}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${folder}/users
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings);
  // A database with one role for all looks nobody up.
  const users = ["admin", "errand_scheduler"].map(
    (role) => `"${role}" "${keptSecret(errand.home, `postgres-${role}`)}"\n`,
  );
  writeFileSync(join(folder, "users"), users.join(""));
  // It will not run as root.
  chmodSync(folder, 0o755);
  const asUser = process.getuid() === 0 ? ["--user=nobody"] : [];
  await supervise({
    name: "pgbouncer",
    command: ["/usr/sbin/pgbouncer", ...asUser, join(folder, "pgbouncer.ini")],
    isHealthy: () =>
      connectAsAdmin(errand.home, ports.postgres).then(
        (db) => db.end().then(() => true),
        () => false,
      ),
  });
}

beforeAll(async () => {
  installDebian("pgbouncer");
  errand = await prepareErrand({ emptyHome: true });
  const { home, sample, model } = errand;
  for (const name of ["postgres", "nats", "http", "grpc", ...serviceNames])
    ports[name] = await freePort();
  const postgres = await startPostgres(home);
  direct = await connectAsAdmin(home, postgres.port);
  stopSteps.unshift(() => direct.end(), postgres.stop);
  await startPgBouncer(postgres.port);
  const programs = findPrograms();
  await supervise(prepareNats(home, programs.nats, ports.nats));
  const environment = { ...sample.environment, ...model.environment };
  services = await prepareServices({ home, programs, ports, environment });
  stopSteps.unshift(services.close);
});
afterAll(async () => {
  for (const step of stopSteps) await step();
  await errand?.close();
  rmSync(folder, { recursive: true, force: true });
});

const rowsOf = async (text, db = direct) => (await db.query(text)).rows;

test("two migration jobs at once make each schema once, as its owner, and leave nothing behind", async () => {
  const { env, ...job } = migrationProgram(errand.home, ports.postgres);
  const migrate = (id) =>
    runToEnd(errand.home, { ...job, env: { ...env, ERRAND_RESTORE_ID: id } }, never);
  await Promise.all([migrate("none"), migrate("none")]);
  await migrate("after-a-restore");

  const owners = await rowsOf(`
    select distinct tableowner = schemaname || '_owner' as own from pg_tables
    where schemaname not in ('pg_catalog', 'information_schema', 'errand_install')`);
  expect(owners).toEqual([{ own: true }]);
  expect(await rowsOf("select from pg_locks where locktype = 'advisory'")).toEqual([]);
  const pooled = await connectAsAdmin(errand.home, ports.postgres);
  for (let turn = 0; turn < 8; turn++) {
    expect(await rowsOf("select current_user, current_schema", pooled)).toEqual([
      { current_user: "admin", current_schema: "public" },
    ]);
  }
  await pooled.end();
});

test("the services brief on a site and on many tasks at once, and no statement fails", async () => {
  await Promise.all(services.daemons.map(supervise));
  const token = errand.home.readSecret("owner-token");
  errand.api = connect({ url: `http://127.0.0.1:${ports.http}`, token });
  errand.model.answerWith(() => say("Here is your briefing."));
  const sites = [await errand.addSignedInSite(), ...Array(20)];

  await Promise.all(sites.map(async (site) => errand.runTask(await errand.addTask({ site }))));

  await until(async () => {
    const { notices } = await errand.api.inbox.listNotices({ kinds: [NoticeKind.BRIEFING] });
    return notices.length === sites.length;
  });
  expect(errand.log("postgres")).not.toContain("ERROR");
});

test("a service refuses a pooler that logs every role in as one", async () => {
  const { env, command } = services.daemons.find(({ name }) => name === "scheduler");
  const ERRAND_DATABASE_URL = env.ERRAND_DATABASE_URL.replace(/postgres$/, "as_one_role");
  const program = { name: "as-one-role", command, env: { ...env, ERRAND_DATABASE_URL } };

  await expect(runToEnd(errand.home, program, AbortSignal.timeout(30_000))).rejects.toThrow();
  expect(errand.log("as-one-role")).toContain("logged errand_scheduler in as admin");
});

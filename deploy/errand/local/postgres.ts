import { spawnSync } from "node:child_process";
import { chownSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { type Daemon, runToEnd } from "./child.ts";
import { clearStaleLock } from "./postgres-lock.ts";
import { hasSecret, keptSecret, randomSecret, writePrivate } from "./prepare-home.ts";

const isRoot = process.getuid?.() === 0;
const nobody = 65534;

/**
 * PostgreSQL refuses to run as root, and nobody else can enter root's private home. So for root it
 * runs as `nobody`, keeping only the right to pass file permissions. Unlike a user namespace, this
 * also works in a container with default settings.
 */
const unprivileged = isRoot
  ? [
      "setpriv",
      ...[
        `--reuid=${nobody}`,
        `--regid=${nobody}`,
        "--clear-groups",
        "--securebits=+no_setuid_fixup",
      ],
      ...["--inh-caps=+dac_override", "--ambient-caps=+dac_override"],
    ]
  : [];

export function databaseUrl(home: Home, port: number, role: string): string {
  return `postgresql://${role}:${keptSecret(home, `postgres-${role}`)}@127.0.0.1:${port}/postgres`;
}

export async function connectAsAdmin(home: Home, port: number): Promise<pg.Client> {
  const db = new pg.Client(databaseUrl(home, port, "admin"));
  // A lost connection also fails the next query, which is what the user hears of.
  db.on("error", () => {});
  await db.connect();
  return db;
}

/** A private PostgreSQL, made on first use. It takes passwords only, on loopback only. */
export async function preparePostgres(
  home: Home,
  bin: string,
  port: number,
  signal: AbortSignal,
): Promise<Daemon> {
  const data = home.path("postgres");
  if (existsSync(data) && !hasSecret(home, "postgres-admin")) resetAdminPassword(home, bin, data);
  const adminUrl = databaseUrl(home, port, "admin");
  if (!existsSync(data)) await initialise(home, bin, data, signal);
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    shared_buffers: "128MB",
    // What an idle home keeps of its log. A burst may still use more.
    min_wal_size: "32MB",
    jit: "off",
    max_logical_replication_workers: 0,
    log_checkpoints: "off",
    // A failed statement may hold what an owner wrote.
    log_min_error_statement: "panic",
    log_error_verbosity: "terse",
  };
  return {
    name: "postgres",
    command: [
      ...unprivileged,
      join(bin, "postgres"),
      "-D",
      data,
      ...Object.entries(settings).map(([key, value]) => `--${key}=${value}`),
    ],
    env: { LC_ALL: "C" },
    tidy: () => clearStaleLock(home),
    async isHealthy() {
      const client = new pg.Client({ connectionString: adminUrl, connectionTimeoutMillis: 2000 });
      client.on("error", () => {});
      return client.connect().then(
        () => client.end().then(() => true),
        () => false,
      );
    },
  };
}

/** The password encrypts nothing, so a lost one is replaced. It is stored last, so a crash repeats this. */
function resetAdminPassword(home: Home, bin: string, data: string): void {
  clearStaleLock(home);
  const password = randomSecret();
  const flags = ["--exit_on_error=on", "--log_min_error_statement=panic"];
  const [program = "", ...parameters] = [
    ...unprivileged,
    ...[join(bin, "postgres"), "--single", "-D", data, ...flags, "postgres"],
  ];
  const { status, stderr } = spawnSync(program, parameters, {
    input: `alter role admin password '${password}'\n`,
    env: { PATH: process.env.PATH, LC_ALL: "C" },
    encoding: "utf8",
  });
  const file = home.secretFile("postgres-admin");
  if (status !== 0) {
    const cause = /(?:FATAL|PANIC|ERROR): +(.*)/.exec(stderr)?.[1] ?? "it gave no cause";
    throw refusal(
      "START_FAILED",
      `${file} is missing or damaged, and PostgreSQL took no new password (${cause}). Put your copy back, or use \`errand restore\`.`,
    );
  }
  writePrivate(file, password);
}

/** Made beside its place and moved in, so that an interrupted first start leaves no half database. */
async function initialise(
  home: Home,
  bin: string,
  data: string,
  signal: AbortSignal,
): Promise<void> {
  const fresh = `${data}.new`;
  rmSync(fresh, { recursive: true, force: true });
  mkdirSync(fresh, { mode: 0o700 });
  if (isRoot) chownSync(fresh, nobody, nobody);
  await runToEnd(
    home,
    {
      name: "postgres",
      command: [
        ...unprivileged,
        ...[join(bin, "initdb"), "-D", fresh, "--encoding=UTF8", "--locale=C", "--no-instructions"],
        ...[
          "--auth=scram-sha-256",
          "--username=admin",
          `--pwfile=${home.secretFile("postgres-admin")}`,
        ],
      ],
    },
    signal,
  );
  renameSync(fresh, data);
}

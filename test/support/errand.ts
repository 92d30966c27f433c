import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "@connectrpc/connect";
import pg from "pg";
import { parse, stringify } from "yaml";
import { connect } from "#api/connect";
import { failureOf, tolerate } from "#api/refusal";
import { Home } from "#cli/home";
import { scopes as allScopes } from "#policy/scopes";
import { createChannels } from "#runtime/rpc/channels";
import { readTls } from "#runtime/rpc/tls";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";
import { firstOwner, writePrivate } from "../../deploy/errand/local/prepare-home.ts";
import { Stack } from "../../deploy/errand/local/stack.ts";
import { startSampleSite } from "../../deploy/errand/sample-site/sample-site.ts";
import { startMockModel } from "./mock-model.ts";
import { copyPreparedHome } from "./prepared-home.ts";

export const cliPath = join(import.meta.dirname, "../../dist/errand.js");

/**
 * Polls until `look` gives something truthy, and returns that. A look is often a call through several
 * services, and takes CPU from the work that it waits for, so the pauses grow as the wait goes on.
 */
export async function until(look, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 40; Date.now() < deadline; pauseMs = Math.min(pauseMs * 1.4, 300)) {
    const found = await look();
    if (found) return found;
    await sleep(pauseMs);
  }
  throw new Error(`Timed out waiting for ${look}`);
}

/** The reason that a call is refused with. */
export const reasonOf = (promise) =>
  promise.then(
    () => "not refused",
    (error) => failureOf(error).reason,
  );

/** Runs the built command line. `json` is its standard output, parsed. `enter` is a command to run it under. */
export function runCli(parameters, { env = {}, input = "", enter = [] } = {}) {
  return new Promise((resolve) => {
    const options = {
      env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
      maxBuffer: 2 ** 26,
    };
    const [program, ...words] = [...enter, process.execPath, cliPath, ...parameters];
    const child = execFile(program, words, options, (error, stdout, stderr) => {
      const json = parameters.includes("--json") && stdout ? JSON.parse(stdout) : undefined;
      resolve({ code: error?.code ?? 0, stdout, stderr, json });
    });
    child.stdin.on("error", () => {}).end(input);
  });
}

/**
 * The real stack in a throwaway home, beside the sample site and a mock model. Every host name leads
 * to the sample site. Starting one takes seconds, so the tests of a file share it.
 */
export async function startErrand({ environment = {}, moreHosts = [] } = {}) {
  const errand = await prepareErrand({ moreHosts });
  await errand.up(environment);
  return errand;
}

/** The same with nothing of Errand started. Its home has a migrated database, unless it is to be empty. */
export async function prepareErrand({ moreHosts = [], emptyHome = false } = {}) {
  const errand = new Errand();
  if (!emptyHome) await copyPreparedHome(errand.home);
  errand.sample = await startSampleSite(errand.home.root, moreHosts);
  errand.model = await startMockModel();
  return errand;
}

class Errand {
  home = new Home(mkdtempSync(join(tmpdir(), "errand-test-")));
  sample;
  model;
  stack;
  /** The public API, as the first owner. */
  api;
  #closers = [];

  async up(environment = {}) {
    this.stack = await Stack.start(this.home, {
      port: 0,
      environment: { ...this.sample.environment, ...this.model.environment, ...environment },
    });
    this.api = this.apiFor(this.home.readSecret("owner-token"));
  }

  async down() {
    for (const close of this.#closers.splice(0)) close();
    await this.stack?.stop();
  }

  /** Restarts everything on the same home, with these settings. */
  async restart(environment) {
    await this.down();
    await this.up(environment);
  }

  async close() {
    await this.down();
    this.sample.close();
    await this.model.close();
    rmSync(this.home.root, { recursive: true, force: true });
  }

  /** Kills one process, and waits until the launcher has it healthy again. */
  async kill(name, signal = "SIGKILL") {
    const find = async () => (await this.stack.status()).processes.find((one) => one.name === name);
    const { pid } = await find();
    process.kill(pid, signal);
    await until(() => find().then((now) => now.healthy && now.pid !== pid));
  }

  get info() {
    return this.home.readRunInfo();
  }

  log(name) {
    return readFileSync(this.home.logFile(name), "utf8");
  }

  cli(...parameters) {
    return runCli(parameters, { env: { ERRAND_HOME: this.home.root } });
  }

  apiFor(token) {
    return connect({ url: this.info.url, token });
  }

  /** A client of an internal service, holding the certificate of `identity`. */
  internal(identity, server, service) {
    const channels = createChannels(readTls(this.home.secretFile(`tls/${identity}`)));
    this.#closers.push(channels.close);
    return createClient(
      service,
      channels.transport(server, `127.0.0.1:${this.info.ports[server]}`),
    );
  }

  /** Runs a statement as the database's administrator, or as `role`. Name tables with their schema. */
  async sql(text, values = [], role = "admin") {
    const client = new pg.Client(databaseUrl(this.home, this.info.ports.postgres, role));
    await client.connect();
    try {
      return (await client.query(text, values)).rows;
    } finally {
      await client.end();
    }
  }

  /** Adds or changes a principal in the directory file. */
  setPrincipal({ tenant = firstOwner.tenant, principal = firstOwner.principal, ...entry }) {
    const file = parse(readFileSync(this.home.directoryFile, "utf8"));
    file.tenants[tenant] ??= { principals: {} };
    file.tenants[tenant].principals[principal] = {
      roles: ["owner"],
      scopes: [...allScopes],
      timeZone: "Europe/Berlin",
      ...entry,
    };
    writePrivate(this.home.directoryFile, stringify(file));
  }

  /** Replaces the operator's denials in the directory file. */
  setDenials(denials) {
    const file = parse(readFileSync(this.home.directoryFile, "utf8"));
    writePrivate(this.home.directoryFile, stringify({ ...file, denials }));
  }

  /** Waits for a run to wait on an approval, and returns that. */
  approvalOf(runId) {
    return until(async () => {
      const { approvals } = await this.api.approvals.listApprovals({});
      return (await this.findRun(runId))?.wait && approvals.find((one) => one.runId === runId);
    });
  }

  /** Gives every approval of a run the same answer until it ends, and returns what was asked. */
  async answerAll(runId, answer) {
    const asked = [];
    await until(async () => {
      const { approvals } = await this.api.approvals.listApprovals({});
      for (const { id, action } of approvals.filter((one) => one.runId === runId)) {
        asked.push(action.detail.value);
        await this.api.approvals.answerApproval({ id, answer });
      }
      return (await this.findRun(runId))?.outcome;
    });
    return asked;
  }

  /** The public API under a new token. */
  async apiAs({
    tenant = firstOwner.tenant,
    principal = firstOwner.principal,
    actor = "owner",
    scopes = null,
  }) {
    const token = randomUUID();
    await this.sql(
      `insert into errand_gateway.token (id, tenant, principal, name, actor, scopes, hash, created_at)
       values (gen_random_uuid(), $1, $2, gen_random_uuid(), $3, $4, $5, now())`,
      [tenant, principal, actor, scopes, createHash("sha256").update(token).digest("hex")],
    );
    return this.apiFor(token);
  }

  /** A READY profile of the sample site. */
  async addSignedInSite(name = randomName(), api = this.api) {
    await api.sites.addSite({ name, ...this.sample.entry });
    return (await api.sites.importSignIn({ site: name, file: this.sample.cookieFile() })).site;
  }

  /** A manual task, pinned to `site` if one is given. */
  async addTask({ site = undefined, ...definition } = {}, api = this.api) {
    const pin = site && { browserProfileId: site.id, requestedScopes: ["browser.profile.read"] };
    const defaults = { name: randomName(), instruction: "Brief me." };
    return (await api.tasks.createTask({ definition: { ...defaults, ...pin, ...definition } }))
      .task;
  }

  /** Runs a task now, and returns its occurrence and run once the scheduler has the outcome. */
  async runTask(task, api = this.api) {
    const { id } = (await api.tasks.runTask({ task: task.id })).occurrence;
    const occurrence = await until(async () => {
      const { occurrence } = await api.tasks.getOccurrence({ id });
      return occurrence.finishedAt && occurrence;
    });
    return { occurrence, run: await this.findRun(id, api) };
  }

  async findRun(id, api = this.api) {
    return (await api.runs.getRun({ id }).catch(tolerate("RUN_NOT_FOUND")))?.run;
  }

  /** Waits for a run to end. */
  endOf(id, api = this.api) {
    return until(() => this.findRun(id, api).then((run) => run?.outcome && run));
  }
}

export const randomName = () => `n-${randomUUID().slice(0, 8)}`;

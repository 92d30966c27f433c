import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import pg from "pg";
import { Actor } from "#proto/errand/common/v1/caller";
import { serviceNames } from "#runtime/service-names";
import { startOwnersBrowser } from "#test/console";
import { prepareErrand, runCli, until } from "#test/errand";
import { mcpTransport } from "#test/mcp-transport";
import { startHttpReceiver } from "#test/receivers";
import { freePort, isFree } from "../../../deploy/errand/local/ports.ts";
import { databaseUrl } from "../../../deploy/errand/local/postgres.ts";
import { createCounts, enableCounts } from "./counts.ts";
import { furnish, plainHost } from "./furnish.ts";
import { addHistory } from "./history.ts";
import { Spares } from "./spares.ts";

/** A running home with a history of this size. */
export async function openHome(size) {
  const home = new BenchHome(
    await prepareErrand({ moreHosts: [plainHost] }),
    await startHttpReceiver(),
  );
  try {
    await home.fill(size);
    return home;
  } catch (error) {
    await home.close();
    throw error;
  }
}

/** It is started as its owner would start it, so that `up` and `down` can be timed too. */
class BenchHome {
  counts = createCounts((text) => this.sql(text));
  spare = new Spares(this);
  /** What `furnish` made. */
  has;
  metricsPort;
  /** A folder outside the home. */
  scratch = mkdtempSync(join(tmpdir(), "errand-bench-"));
  #pool;
  #browser;
  #page;

  constructor(errand, receiver) {
    this.errand = errand;
    this.receiver = receiver;
  }

  get api() {
    return this.errand.api;
  }

  async fill(size) {
    this.metricsPort = await until(async () => {
      const first = await freePort();
      const free = await Promise.all(serviceNames.map((_, index) => isFree(first + index)));
      return free.every(Boolean) && first;
    });
    await this.up();
    this.has = await furnish(this, size);
    await this.settle();
    await addHistory(this, size);
    await enableCounts((text) => this.sql(text));
    await this.down();
    await this.up();
    await this.settle();
    await this.#finishRetention();
  }

  /**
   * The copies are of new runs, so a start finds a year of pages to remove. A home that has run for
   * that year has no such backlog, and nothing is timed until it is gone.
   */
  async #finishRetention() {
    const progress = "select sum(trimmed) as done from errand_run_worker.step";
    for (let before, now = -1; now !== before; ) {
      before = now;
      await sleep(2000);
      [{ done: now }] = await this.sql(progress);
    }
    await this.sql("vacuum analyze");
    await this.sql("select pg_stat_statements_reset()");
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async cli(parameters, input = "") {
    const { home, sample, model } = this.errand;
    const env = {
      ...sample.environment,
      ...model.environment,
      ERRAND_HOME: home.root,
      ERRAND_PRIVATE_ORIGINS: `${sample.environment.ERRAND_PRIVATE_ORIGINS},${this.receiver.origin}`,
      ERRAND_HOSTS: `127.0.0.1=${new URL(this.receiver.origin).host},${sample.environment.ERRAND_HOSTS}`,
      ERRAND_METRICS_LISTEN: `127.0.0.1:${this.metricsPort}`,
    };
    const { code, stdout, stderr } = await runCli(parameters, { env, input });
    if (code !== 0) throw new Error(`errand ${parameters.join(" ")}: ${stderr}${stdout}`);
    return stdout;
  }

  async up() {
    await this.cli(["up", "--detach", "--port=0"]);
    this.errand.api = this.errand.apiFor(this.errand.home.readSecret("owner-token"));
  }

  async down() {
    await this.#pool?.end();
    this.#pool = undefined;
    await this.cli(["down"]);
  }

  async sql(text, values = []) {
    const { home, info } = this.errand;
    this.#pool ??= new pg.Pool({
      connectionString: databaseUrl(home, info.ports.postgres, "admin"),
    });
    return (await this.#pool.query(text, values)).rows;
  }

  /** Waits until no event, run or delivery is under way. */
  async settle() {
    const underWay = `
      select from errand_scheduler.outbox union all
      select from errand_consent.outbox union all
      select from errand_run_worker.outbox union all
      select from errand_run_worker.run where ready_at is not null and status <> 'waiting' union all
      select from errand_run_worker.run where ready_at <= now() union all
      select from errand_messenger.delivery where next_attempt_at is not null`;
    await until(async () => (await this.sql(underWay)).length === 0);
  }

  tidy() {
    return this.spare.removeAll();
  }

  /** Loads a page of the console, signed in and with nothing cached, in place of the last one. */
  async visit(url) {
    this.#browser ??= await startOwnersBrowser(this.errand);
    if (!this.#page) {
      this.#page = await this.#browser.open();
      await this.#page.locator("main").waitFor();
    }
    const storageState = await this.#page.context().storageState();
    await this.#page.context().close();
    this.#page = await this.#browser.visit(url, { storageState });
    return this.#page;
  }

  /** A client of the MCP server, over "http" or "stdio", with a token for these sites. */
  async agent(transport, sites) {
    const request = { name: this.spare.name("token"), actor: Actor.DELEGATE, sites };
    const { secret } = await this.api.tokens.createToken(request);
    const client = new Client({ name: "bench", version: "1" });
    this.spare.later(() => client.close());
    await client.connect(mcpTransport(this.errand, transport, secret));
    return client;
  }

  async describe() {
    const count = (table) => `(select count(*) from errand_${table})`;
    const [{ text }] = await this.sql(
      `select format('%s tasks, %s runs, %s notices, %s audit entries, %s seen items, %s',
         ${["scheduler.task", "run_worker.run", "run_worker.notice", "consent.audit", "run_worker.seen_item"].map(count)},
         pg_size_pretty(pg_database_size(current_database()))) as text`,
    );
    return text;
  }

  async close() {
    await this.#browser?.close();
    await this.down();
    this.receiver.close();
    await this.errand.close();
    rmSync(this.scratch, { recursive: true });
  }
}

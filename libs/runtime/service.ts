import type { DescService } from "@bufbuild/protobuf";
import { type Client, type ConnectRouter, createClient, type Transport } from "@connectrpc/connect";
import type { EntitySchema } from "@mikro-orm/core";
import type { z } from "zod";
import { type Directory, followDirectory } from "#directory/directory";
import type { QueueStatus } from "#proto/errand/status/v1/status_service";
import { type Database, openDatabase } from "./database/database.ts";
import type { SqlMigration } from "./database/migration.ts";
import { awaitOwnSchema } from "./database/schema-version.ts";
import { crash, createLog, type Log } from "./log.ts";
import { type Loop, startLoop } from "./loop.ts";
import { createChannels } from "./rpc/channels.ts";
import { serveInternal } from "./rpc/internal-server.ts";
import { type Backlog, routeStatus } from "./rpc/status.ts";
import { readTls } from "./rpc/tls.ts";
import { type ServiceName, schemaName } from "./service-names.ts";
import { readSettings, type serviceSettings, usingSetting } from "./settings.ts";
import { startTelemetry } from "./telemetry/start-telemetry.ts";
import { areAllMet, type Need } from "./working.ts";

/** What every service is built from. */
export interface Runtime {
  name: ServiceName;
  log: Log;
  db: Database;
  /** The directory as it is now. Call it for each decision. */
  directory(): Directory;
  transport(peer: ServiceName, address: string): Transport;
  client<S extends DescService>(service: S, peer: ServiceName, address: string): Client<S>;
  /** Starts background work that stops with the service. */
  loop(name: string, pass: () => Promise<number>): Loop;
  /** The names of the loops that keep meeting a fault. */
  failingLoops(): string[];
  /** For the status: each consumer of events adds the way to describe its queue. */
  queues: (() => Promise<QueueStatus>)[];
  /** Registers something that the service cannot work without. Its database is one already. */
  needs(need: Need): void;
  isWorking(): Promise<boolean>;
  /** Registers a step of shutdown. Steps run last first. */
  onStop(step: () => unknown): void;
}

interface ServiceDefinition<Settings extends typeof serviceSettings> {
  name: ServiceName;
  settings: Settings;
  entities: EntitySchema[];
  migrations: SqlMigration[];
  backlog?: Backlog;
  /** Wires the service and returns its RPC routes. */
  start(runtime: Runtime, settings: z.output<Settings>): Promise<(router: ConnectRouter) => void>;
}

const stopTimeoutMs = 12_000;

/** Runs a service until SIGTERM or SIGINT. It answers its health check only once it is whole. */
export async function runService<Settings extends typeof serviceSettings>(
  definition: ServiceDefinition<Settings>,
): Promise<void> {
  const log = createLog(definition.name);
  const stopSteps: (() => unknown)[] = [];
  const fail = (error: unknown) => crash(log, error);
  const stop = async () => {
    // A step may wait on a peer that has gone, and there may be no launcher left to end this process.
    setTimeout(() => process.exit(1), stopTimeoutMs);
    for (const step of stopSteps.toReversed()) {
      try {
        await step();
      } catch (err) {
        log.warn({ err }, "a step of shutdown failed");
      }
    }
    process.exit(0);
  };
  process.on("uncaughtException", fail);
  // Node and libraries write warnings there, and a full disk must not turn one into a crash.
  process.stderr.on("error", () => {});
  await start(definition, log, (step) => stopSteps.push(step)).catch(fail);
  let stopping: Promise<void> | undefined;
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => (stopping ??= stop()));
  log.info("ready");
}

async function start<Settings extends typeof serviceSettings>(
  definition: ServiceDefinition<Settings>,
  log: Log,
  onStop: Runtime["onStop"],
): Promise<void> {
  const settings = readSettings(definition.settings, process.env);
  log.level = settings.ERRAND_LOG_LEVEL;
  const tls = await usingSetting("ERRAND_TLS_DIR", () => readTls(settings.ERRAND_TLS_DIR));
  const db = await openDatabase(settings.ERRAND_DATABASE_URL, definition.entities, log);
  onStop(() => db.getConnection().close());
  await awaitOwnSchema(db, schemaName(definition.name), definition.migrations, log);
  const { transport } = createChannels(tls);
  const needs: Need[] = [() => db.execute("select").then(() => true)];
  const loops = new Map<string, Loop>();
  const runtime: Runtime = {
    name: definition.name,
    log,
    db,
    directory: followDirectory(settings.ERRAND_DIRECTORY_FILE, (err) =>
      log.error({ err }, "keeping the last good directory"),
    ),
    transport,
    client: (service, peer, address) => createClient(service, transport(peer, address)),
    loop(name, pass) {
      const loop = startLoop(log, name, pass);
      onStop(loop.stop);
      loops.set(name, loop);
      return loop;
    },
    failingLoops: () => [...loops].flatMap(([name, loop]) => (loop.isFailing() ? name : [])),
    queues: [],
    needs: (need) => void needs.push(need),
    isWorking: () => areAllMet(needs),
    onStop,
  };
  runtime.needs(async () => runtime.failingLoops().length === 0);
  await startTelemetry(runtime, settings);
  const routes = await definition.start(runtime, settings);
  await serveInternal(runtime, tls, settings.ERRAND_LISTEN, (router) => {
    routes(router);
    routeStatus(router, runtime, definition.backlog ?? {});
  });
}

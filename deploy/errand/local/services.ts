import { createRequire } from "node:module";
import { createClient } from "@connectrpc/connect";
import { refusal } from "#api/refusal";
import type { Home, RunInfo } from "#cli/home";
import { Health } from "#proto/grpc/health/v1/health";
import { createChannels } from "#runtime/rpc/channels";
import { readTls } from "#runtime/rpc/tls";
import {
  certificateName,
  type Identity,
  type ServiceName,
  schemaName,
  serviceNames,
} from "#runtime/service-names";
import { readSettings } from "#runtime/settings";
import { browserSettings } from "../../../services/browser/settings.ts";
import { consentSettings } from "../../../services/consent/settings.ts";
import { gatewaySettings } from "../../../services/gateway/settings.ts";
import { messengerSettings } from "../../../services/messenger/settings.ts";
import { runWorkerSettings } from "../../../services/run-worker/settings.ts";
import { schedulerSettings } from "../../../services/scheduler/settings.ts";
import { createAuthority } from "./certificates.ts";
import type { Daemon, Program } from "./child.ts";
import { projectRootSetting } from "./confinement/project-root.ts";
import { watchedFolders } from "./disks.ts";
import { natsUrl } from "./nats.ts";
import { databaseUrl } from "./postgres.ts";
import { firstOwner, keptSecret, writePrivate } from "./prepare-home.ts";
import type { Programs } from "./programs.ts";
import { scratchTag } from "./temporary-folder.ts";

export interface Layout {
  home: Home;
  programs: Programs;
  ports: RunInfo["ports"] & { http: number; grpc: number };
  /** The operator's settings. */
  environment: NodeJS.ProcessEnv;
}

export const schemas = {
  gateway: gatewaySettings,
  scheduler: schedulerSettings,
  consent: consentSettings,
  "run-worker": runWorkerSettings,
  browser: browserSettings,
  messenger: messengerSettings,
};

const loopback = (port: number) => `127.0.0.1:${port}`;
const tlsFolder = (home: Home, identity: Identity) => home.secretFile(`tls/${identity}`);

function nodeCommand(bundle: string): string[] {
  const file = createRequire(import.meta.url).resolve(`#dist/${bundle}.js`);
  return [process.execPath, file];
}

/** The six services, each with a fresh certificate. Refuses a bad setting before anything starts. */
export async function prepareServices(
  layout: Layout,
): Promise<{ daemons: Daemon[]; close(): void }> {
  await issueCertificates(layout.home);
  const channels = createChannels(readTls(tlsFolder(layout.home, "operator")));
  const daemons = serviceNames.map((name) => {
    const health = createClient(Health, channels.transport(name, loopback(layout.ports[name])));
    return {
      name,
      command: nodeCommand(name),
      env: environmentOf(name, layout),
      isHealthy: () =>
        health.check({}, { timeoutMs: 2000 }).then(
          () => true,
          () => false,
        ),
    };
  });
  return { daemons, close: channels.close };
}

export function migrationProgram(home: Home, postgresPort: number): Program {
  const passwords = serviceNames.map((name) => [
    name,
    keptSecret(home, `postgres-${schemaName(name)}`),
  ]);
  return {
    name: "migrate",
    command: nodeCommand("migrate"),
    env: {
      ERRAND_ADMIN_DATABASE_URL: databaseUrl(home, postgresPort, "admin"),
      ERRAND_WORKER_KEY: keptSecret(home, "worker-key"),
      ERRAND_MESSENGER_KEY: keptSecret(home, "messenger-key"),
      ERRAND_ROLE_PASSWORDS: JSON.stringify(Object.fromEntries(passwords)),
    },
  };
}

/** A service is given the settings that its schema names and no others, so it sees only its own secrets. */
function environmentOf(
  name: ServiceName,
  { home, programs, ports, environment }: Layout,
): NodeJS.ProcessEnv {
  const schema = schemas[name];
  const folders = watchedFolders(home, environment);
  const own: Record<string, (() => string | undefined) | undefined> = {
    ERRAND_LISTEN: () => loopback(ports[name]),
    ERRAND_REPLICA_ADDRESS: () => loopback(ports[name]),
    ERRAND_HTTP_LISTEN: () => loopback(ports.http),
    ERRAND_GRPC_LISTEN: () => loopback(ports.grpc),
    ERRAND_SCHEDULER_ADDRESS: () => loopback(ports.scheduler),
    ERRAND_CONSENT_ADDRESS: () => loopback(ports.consent),
    ERRAND_RUN_WORKER_ADDRESS: () => loopback(ports["run-worker"]),
    ERRAND_BROWSER_ADDRESS: () => loopback(ports.browser),
    ERRAND_MESSENGER_ADDRESS: () => loopback(ports.messenger),
    ERRAND_METRICS_LISTEN: () => metricsAddress(name, environment.ERRAND_METRICS_LISTEN),
    ERRAND_TLS_DIR: () => tlsFolder(home, name),
    ERRAND_DIRECTORY_FILE: () => home.directoryFile,
    ERRAND_DATABASE_URL: () => databaseUrl(home, ports.postgres, schemaName(name)),
    ERRAND_NATS_URL: () => natsUrl(home, ports.nats, name),

    ERRAND_BOOTSTRAP_TOKEN: () => keptSecret(home, "owner-token", "errand_"),
    ERRAND_BOOTSTRAP_OWNER: () => `${firstOwner.tenant}/${firstOwner.principal}`,

    ERRAND_VAULT_KEY_FILE() {
      keptSecret(home, "vault-key");
      return home.secretFile("vault-key");
    },
    ERRAND_PROJECT_ROOT: () => projectRootSetting(home, environment),
    ERRAND_WORKER_KEY: () => keptSecret(home, "worker-key"),
    ERRAND_MESSENGER_KEY: () => keptSecret(home, "messenger-key"),

    ERRAND_WATCH_HOME: () => folders.home,
    ERRAND_WATCH_TEMPORARY: () => folders.temporary,
    ERRAND_WATCH_PROJECTS: () => folders.projects,

    ERRAND_SCRATCH_TAG: () => scratchTag(home),
    ERRAND_CHROMIUM: () => programs.chromium,
    ERRAND_XVFB: () => programs.xvfb,
    ERRAND_PDFTOTEXT: () => programs.pdftotext,
    ERRAND_BUBBLEWRAP: () => programs.bubblewrap,
  };
  const env = Object.fromEntries(
    Object.keys(schema.shape).map((key) => [key, own[key]?.() ?? environment[key]]),
  );
  readSettings(schema, env);
  return {
    ...env,
    // glibc would keep a heap for each of Node's threads.
    MALLOC_ARENA_MAX: "1",
    TMPDIR: folders.temporary,
    NODE_EXTRA_CA_CERTS: environment.NODE_EXTRA_CA_CERTS,
  };
}

/** The operator gives the gateway's port, and the other services take those after it. */
function metricsAddress(name: ServiceName, first: string | undefined): string | undefined {
  if (!first) return undefined;
  const port = Number(/^127\.0\.0\.1:(\d+)$/.exec(first)?.[1]);
  if (port > 0 && port + serviceNames.length <= 65_536)
    return loopback(port + serviceNames.indexOf(name));
  throw refusal(
    "SETTING_INVALID",
    "Correct ERRAND_METRICS_LISTEN: expected the first of six loopback ports, such as 127.0.0.1:9464.",
  );
}

async function issueCertificates(home: Home): Promise<void> {
  const authority = await createAuthority("Errand services");
  for (const identity of [...serviceNames, "operator"] as const) {
    const { cert, key } = await authority.issue(certificateName(identity));
    const files = { "ca.crt": authority.certificate, "tls.crt": cert, "tls.key": key };
    for (const [file, text] of Object.entries(files))
      writePrivate(`${tlsFolder(home, identity)}/${file}`, text);
  }
}

import { execFile, execFileSync } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Home } from "#cli/home";
import { until } from "#test/errand";
import { Supervised } from "../../deploy/errand/local/child.ts";
import { freePort } from "../../deploy/errand/local/ports.ts";
import { prepareHome, writePrivate } from "../../deploy/errand/local/prepare-home.ts";
import { chartFolder, evaluation, named, production, render, repository, run } from "./chart.ts";
import { findProgram } from "./programs.ts";

const home = new Home(mkdtempSync(join(tmpdir(), "errand-test-")));
const processes = [];
const target = [`--kubeconfig=${home.path("kubeconfig")}`, "--namespace=errand"];
const kubectl = (parameters, input) =>
  run("kubectl", [...target, `--cache-dir=${home.path("cache")}`, ...parameters], input);
const helm = (parameters, values) =>
  run("helm", [...target, ...parameters, "--values=-"], JSON.stringify(values));

function validate(items) {
  const flags = ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "--output=name"];
  const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  return kubectl(["create", ...flags, "--filename=-"], list)
    .trim()
    .split("\n");
}

async function start(name, flags) {
  const command = [findProgram(name), ...Object.entries(flags).map(([k, v]) => `--${k}=${v}`)];
  processes.unshift(new Supervised(home, { name, command, isHealthy: async () => true }));
  await processes[0].start(new AbortController().signal);
}

function writeFile(name, text) {
  writePrivate(home.path(name), text);
  return home.path(name);
}

async function startApiServer() {
  const [port, token] = [await freePort(), randomUUID()];
  const etcd = `http://127.0.0.1:${await freePort()}`;
  await start("etcd", {
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": `http://127.0.0.1:${await freePort()}`,
  });
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = writeFile("accounts.key", privateKey.export({ type: "sec1", format: "pem" }));
  await start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "cert-dir": home.root,
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.96.0.0/24",
    "token-auth-file": writeFile("tokens.csv", `${token},admin,admin,system:masters`),
    "service-account-issuer": "https://kubernetes.default.svc",
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
  });
  const cluster = {
    server: `https://127.0.0.1:${port}`,
    "certificate-authority": home.path("apiserver.crt"),
  };
  const config = {
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFile("kubeconfig", JSON.stringify(config));
}

beforeAll(async () => {
  prepareHome(home);
  await startApiServer();
  const isReady = async () => kubectl(["get", "--raw=/readyz"]);
  await until(() => isReady().catch(() => false), 180_000);
  kubectl(["create", "namespace", "errand"]);
  const levels = ["enforce", "warn"].map((mode) => `pod-security.kubernetes.io/${mode}=restricted`);
  kubectl(["label", "namespace", "errand", ...levels]);
});
afterAll(async () => {
  for (const one of processes) await one.stop();
  rmSync(home.root, { recursive: true, force: true });
});

const customised = {
  ...production,
  image: { ...production.image, tag: "1", pullSecrets: ["registry"] },
  secrets: { generate: false },
  clients: [{ namespaceSelector: { matchLabels: { team: "edge" } } }],
  projects: { storageClass: "nfs" },
  services: {
    browser: {
      seccompProfile: { type: "Localhost", localhostProfile: "chromium.json" },
      settings: { ERRAND_MAX_LEASES: 4 },
      settingsSecret: "more",
      egress: [{ to: [{ ipBlock: { cidr: "10.3.0.0/24" } }] }],
      volumes: [{ name: "company", configMap: { name: "company-ca" } }],
      volumeMounts: [{ name: "company", mountPath: "/etc/company" }],
      nodeSelector: { pool: "browsers" },
      tolerations: [{ key: "browsers", operator: "Exists" }],
      runtimeClassName: "gvisor",
      podAnnotations: { team: "web" },
    },
  },
};

test.each([
  ["an evaluation", evaluation, []],
  ["production", production, []],
  ["a customised upgrade", customised, ["--is-upgrade"]],
])("the API server takes %s at the restricted level", (_, values, flags) => {
  const objects = render(values, ...flags);
  expect(validate(objects)).toHaveLength(objects.length);
});

test("it would refuse a pod that is not restricted, and an unknown field", () => {
  const deployment = named(render(production), "Deployment", "errand-browser");
  const [container] = deployment.spec.template.spec.containers;
  container.securityContext.allowPrivilegeEscalation = true;
  expect(() => validate([deployment])).toThrow(/PodSecurity "restricted/);
  container.livenesProbe = {};
  expect(() => validate([deployment])).toThrow(/unknown field/);
});

test("an upgrade keeps passwords, keys and the authority, and renews certificates", () => {
  const read = (name) => JSON.parse(kubectl(["get", "secret", name, "--output=json"])).data;
  const kept = ["bootstrap", "browser", "run-worker", "messenger", "postgres", "authority"];
  const snapshot = () => ({
    kept: kept.map((name) => read(`errand-${name}`)),
    tls: read("errand-consent-tls"),
  });

  expect(helm(["install", "errand", chartFolder], evaluation)).toContain("ERRAND_TOKEN");
  const before = snapshot();
  // Nothing here runs jobs.
  helm(["upgrade", "errand", chartFolder, "--no-hooks"], evaluation);
  const after = snapshot();

  expect(after.kept).toEqual(before.kept);
  expect(after.tls["ca.crt"]).toBe(before.tls["ca.crt"]);
  expect(after.tls["tls.key"]).not.toBe(before.tls["tls.key"]);
});

/** The commit that was released as 0.2.0. */
const release020 = "29ff380";

test("the upgrade from 0.2.0 goes stop, migrate, start, and keeps every key", async () => {
  const read = (...what) => JSON.parse(kubectl(["get", ...what, "--output=json"]));
  const secretOf = (name) => read("secret", `old-${name}`).data;
  const release = "--selector=app.kubernetes.io/instance=old";
  const replicas = () => read("deployment", release).items.map(({ spec }) => spec.replicas);
  const files = execFileSync("git", ["archive", release020, "deploy/helm"], { cwd: repository });
  execFileSync("tar", ["--extract", `--directory=${home.root}`], { input: files });
  helm(["install", "old", home.path("deploy/helm/errand")], production);
  const before = ["bootstrap", "browser", "run-worker"].map(secretOf);

  kubectl(["scale", "deployment", "--replicas=0", release]);
  const upgrade = [...target, "upgrade", "old", chartFolder, "--reset-then-reuse-values"];
  const upgrading = promisify(execFile)(findProgram("helm"), upgrade);

  await until(() => read("job").items.some(({ metadata }) => metadata.name === "old-migrate"));
  const made = secretOf("messenger");
  expect(Object.keys(made)).toEqual(["database-password", "messenger-key", "nats-password"]);
  expect(replicas()).toEqual([0, 0, 0, 0, 0]);
  completeJob("old-migrate");
  await upgrading;

  expect(replicas()).toEqual([2, 2, 2, 2, 2, 2]);
  expect(["bootstrap", "browser", "run-worker"].map(secretOf)).toEqual(before);
  run("helm", [...upgrade, "--no-hooks"]);
  expect(secretOf("messenger")).toEqual(made);
});

/** Nothing here runs jobs, so this writes what the job controller would. */
function completeJob(name) {
  const now = new Date().toISOString();
  const conditions = ["SuccessCriteriaMet", "Complete"].map((type) => ({ type, status: "True" }));
  const status = { startTime: now, completionTime: now, succeeded: 1, conditions };
  const patch = ["--subresource=status", "--type=merge", `--patch=${JSON.stringify({ status })}`];
  kubectl(["patch", "job", name, ...patch]);
}

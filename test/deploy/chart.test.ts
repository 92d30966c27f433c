import { readFileSync } from "node:fs";
import { BlockList, isIP } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { topics } from "#runtime/events/topics";
import { callerTable } from "#runtime/rpc/caller-table";
import { serviceNames } from "#runtime/service-names";
import { readSettings } from "#runtime/settings";
import { schemas } from "../../deploy/errand/local/services.ts";
import {
  chartFolder,
  environmentOf,
  evaluation,
  named,
  ofKind,
  podsOf,
  production,
  render,
  repository,
  selects,
} from "./chart.ts";

const objects = render(production);
const pods = podsOf(objects);

describe("network policies", () => {
  const all = render(evaluation);
  const parts = podsOf(all);

  /** The rules that bind a pod in one direction. With no policy for it, everything would pass. */
  function rulesOf(pod, direction) {
    const policies = ofKind(all, "NetworkPolicy").filter(
      ({ spec }) =>
        selects(spec.podSelector.matchLabels, pod) && spec.policyTypes.includes(direction),
    );
    expect(policies).not.toEqual([]);
    return policies.flatMap(({ spec }) => spec[direction.toLowerCase()] ?? []);
  }

  function admits(pod, direction, peer, port) {
    return rulesOf(pod, direction).some(({ to, from, ports }) => {
      const peers = to ?? from;
      const isPeer = ({ podSelector }) => podSelector && selects(podSelector.matchLabels, peer);
      const isPort = (one) => (one.port ?? port) === port;
      return (!peers?.length || peers.some(isPeer)) && (!ports?.length || ports.some(isPort));
    });
  }

  /** Each `caller > server` that one end's policies let through. */
  function links(direction) {
    return Object.entries(parts).flatMap(([server, to]) => {
      const [{ containerPort: port } = {}] = to.spec.containers[0].ports ?? [];
      const passes = (from) =>
        direction === "Ingress"
          ? admits(to, direction, from, port)
          : admits(from, direction, to, port);
      return Object.keys(parts)
        .filter((caller) => passes(parts[caller]))
        .map((caller) => `${caller} > ${server}`);
    });
  }

  test.each(["Ingress", "Egress"])("%s admits the caller table and topics, and no more", (way) => {
    const expected = [
      ...callerTable.map(({ caller, server }) => `${caller} > ${server}`),
      ...Object.values(topics).flatMap(({ from, to }) => [`${from} > nats`, `${to} > nats`]),
      ...[...serviceNames, "migrate"].map((name) => `${name} > postgres`),
    ];
    expect(new Set(links(way))).toEqual(new Set(expected));
  });

  test("only the browser, the run-worker and the messenger reach the internet, and not its private ranges", () => {
    const blocks = Object.entries(parts).flatMap(([name, pod]) =>
      rulesOf(pod, "Egress")
        .flatMap(({ to = [] }) => to)
        .filter(({ ipBlock }) => ipBlock?.cidr === "0.0.0.0/0")
        .map(({ ipBlock }) => [name, ipBlock.except]),
    );
    const closed = expect.arrayContaining(["10.0.0.0/8", "169.254.0.0/16"]);
    expect(Object.fromEntries(blocks)).toEqual({
      browser: closed,
      messenger: closed,
      "run-worker": closed,
    });
  });

  test("DNS reaches the cluster's pods and a node's cache, and no public resolver", () => {
    const peersIn = (release) =>
      named(release, "NetworkPolicy", "errand-default-deny").spec.egress.map(({ to }) => to);
    const [peers] = peersIn(all);
    const blocks = new BlockList();
    for (const { ipBlock } of peers.filter((peer) => peer.ipBlock)) {
      const [address, prefix] = ipBlock.cidr.split("/");
      blocks.addSubnet(address, Number(prefix), `ipv${isIP(address)}`);
    }
    const isAllowed = (address) => blocks.check(address, `ipv${isIP(address)}`);
    const usual = ["10.96.0.10", "172.20.0.10", "169.254.20.10", "34.118.224.10", "fd00::a"];

    expect(peers).toContainEqual({ namespaceSelector: {} });
    expect([...usual, "203.0.113.53", "2001:db8::53"].filter(isAllowed)).toEqual(usual);
    const resolvers = [{ ipBlock: { cidr: "203.0.113.53/32" } }];
    expect(peersIn(render({ ...evaluation, resolvers }))).toEqual([resolvers]);
  });

  test("stores elsewhere are reached at their own peers and ports", () => {
    expect(named(objects, "NetworkPolicy", "errand-consent").spec.egress.slice(0, 2)).toEqual([
      { to: production.postgres.peers, ports: [{ port: 6432 }] },
      { to: production.nats.peers, ports: [{ port: 4222 }] },
    ]);
  });
});

describe.each(serviceNames)("the %s service", (name) => {
  const environment = environmentOf(objects, pods[name], "10.0.0.1");

  test("is given every setting that it needs", () => {
    const settings = readSettings(schemas[name], environment);
    expect(JSON.stringify(settings)).not.toContain("$(");
    // These have defaults, but ones that suit a single machine only.
    for (const key of Object.keys(schemas[name].shape)) {
      if (key.endsWith("_LOOPBACK")) expect(settings[key], key).toBe("deny");
      if (key === "ERRAND_PUBLIC_URL") expect(settings[key]).toBe("https://errand.example");
      if (key === "ERRAND_SANDBOX") expect(settings[key]).toBe("required");
    }
    expect(settings.ERRAND_DATABASE_URL).toContain("?sslmode=verify-full&sslrootcert=");
  });

  test("waits, as its own role, until a restored database has been closed", () => {
    const restored = render({ ...production, restoreId: "monday" });
    const { migrate, [name]: pod } = podsOf(restored);
    const init = { spec: { containers: pod.spec.initContainers } };

    expect(pod.spec.initContainers).toMatchObject([{ args: ["dist/migrate.js", "--wait"] }]);
    expect(environmentOf(restored, init)).toMatchObject({
      ERRAND_DATABASE_URL: environmentOf(restored, pod, "10.0.0.1").ERRAND_DATABASE_URL,
      ERRAND_RESTORE_ID: "monday",
    });
    expect(migrate.spec.containers[0].env).toContainEqual({
      name: "ERRAND_RESTORE_ID",
      value: "monday",
    });
  });

  test("has its own secrets only, and no token for the cluster", () => {
    const { containers, volumes, serviceAccountName } = pods[name].spec;
    const used = [
      ...containers[0].env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef?.name ?? []),
      ...volumes
        .filter(({ secret }) => secret?.items?.some(({ key }) => key !== "ca.crt") ?? secret)
        .map(({ secret }) => secret.secretName),
    ];
    const bootstrap = name === "gateway" ? ["errand-bootstrap"] : [];
    expect(new Set(used)).toEqual(new Set([`errand-${name}`, `errand-${name}-tls`, ...bootstrap]));
    expect(serviceAccountName).toBe(`errand-${name}`);
    expect(named(objects, "ServiceAccount", serviceAccountName)).toMatchObject({
      automountServiceAccountToken: false,
    });
  });

  test("has two replicas under a disruption budget, and Chromium only if it browses", () => {
    expect(named(objects, "Deployment", `errand-${name}`).spec.replicas).toBe(2);
    const budget = named(objects, "PodDisruptionBudget", `errand-${name}`);
    expect(selects(budget.spec.selector.matchLabels, pods[name])).toBe(true);
    expect(pods[name].spec.containers[0].image.includes("-browser:")).toBe(name === "browser");
  });
});

test("with cert-manager, each mounted certificate is one that it issues", () => {
  const managed = render({ ...production, certificates: { certManager: true } });
  const issued = ofKind(managed, "Certificate").map(({ spec }) => [spec.secretName, spec.dnsNames]);
  for (const name of serviceNames) {
    const { secret } = pods[name].spec.volumes.find((volume) => volume.name === "tls");
    expect(issued).toContainEqual([secret.secretName, [`${name}.errand.internal`]]);
    expect(named(managed, "Secret", secret.secretName)).toBeUndefined();
  }
});

test("not even an evaluation browses without Chromium's sandbox, unless that is chosen", () => {
  const sandboxIn = (values) => {
    const rendered = render(values);
    return environmentOf(rendered, podsOf(rendered).browser, "10.0.0.1").ERRAND_SANDBOX;
  };
  const services = { browser: { settings: { ERRAND_SANDBOX: "auto" } } };

  expect(sandboxIn(evaluation)).toBe("required");
  expect(sandboxIn({ ...evaluation, services })).toBe("auto");
});

test("a heartbeat's URL comes from a Secret, to the gateway alone, which may then call out on one port", () => {
  const release = render({ ...production, heartbeat: { urlSecret: "monitor" } });
  const holders = Object.entries(podsOf(release)).flatMap(([part, { spec }]) =>
    spec.containers[0].env
      .filter(({ name }) => name === "ERRAND_HEARTBEAT_URL")
      .map(({ valueFrom }) => [part, valueFrom.secretKeyRef]),
  );
  expect(holders).toEqual([["gateway", { name: "monitor", key: "url" }]]);
  expect(named(release, "NetworkPolicy", "errand-gateway").spec.egress.at(-1)).toMatchObject({
    to: [{ ipBlock: { cidr: "0.0.0.0/0" } }, { ipBlock: { cidr: "2000::/3" } }],
    ports: [{ protocol: "TCP", port: 443 }],
  });
});

test("an upgrade migrates before any service changes", () => {
  const [job] = ofKind(render(production, "--is-upgrade"), "Job");
  expect(job.metadata.annotations).toEqual({ "helm.sh/hook": "pre-upgrade" });
});

test("the chart's default image has the package's version", () => {
  const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
  expect(parse(readFileSync(join(chartFolder, "Chart.yaml"), "utf8")).appVersion).toBe(version);
});

test.each([
  [{ image: production.image }, /Set postgres\.url, or try Errand with evaluation=true/],
  [{ evaluation: true }, /Set image\.repository/],
  [{ ...production, evaluation: true }, /An evaluation runs its own/],
  [{ ...production, nats: { url: "tls://nats.example" } }, /Set nats\.peers/],
  [{ ...production, postgres: { url: "postgresql://me:secret@db/errand" } }, /postgres.url/],
  [{ ...evaluation, services: { browser: { replica: 3 } } }, /replica/],
  [
    { ...evaluation, directory: { tenants: { a: { principals: { ada: { scopes: ["web"] } } } } } },
    /ada has the unknown scope web/,
  ],
])("bad values are refused by name: %#", (values, message) => {
  expect(() => render(values)).toThrow(message);
});

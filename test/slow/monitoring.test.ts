import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { watchRun } from "#api/watch-run";
import { watchSignIn } from "#api/watch-sign-in";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { Actor } from "#proto/errand/common/v1/caller";
import { SignInPhase } from "#proto/errand/site/v1/sign_in_service";
import { Health, HealthCheckResponse_ServingStatus } from "#proto/grpc/health/v1/health";
import { serviceNames } from "#runtime/service-names";
import { cliPath, reasonOf, startErrand, until } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { natsAs } from "#test/raw-events";
import { startHttpReceiver, status } from "#test/receivers";
import { refIn, stageSite } from "#test/staged-site";
import { natsUrl } from "../../deploy/errand/local/nats.ts";
import { freePort, isFree } from "../../deploy/errand/local/ports.ts";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";
import { scriptOrigin, siteOrigin } from "../../deploy/errand/sample-site/pages.ts";

const { SERVING } = HealthCheckResponse_ServingStatus;
const marker = () => randomBytes(24).toString("hex");
const secrets = { modelKey: marker(), collectorKey: marker() };
const events = [];
let errand;
let receiver;
let metricsPort;
let listeners;
let site;
let stage;

beforeAll(async () => {
  receiver = await startHttpReceiver();
  metricsPort = await until(async () => {
    const first = await freePort();
    const free = await Promise.all(serviceNames.map((_, index) => isFree(first + index)));
    return free.every(Boolean) && first;
  });
  errand = await startErrand({
    environment: {
      ERRAND_LOG_LEVEL: "debug",
      ERRAND_METRICS_LISTEN: `127.0.0.1:${metricsPort}`,
      ERRAND_PRIVATE_ORIGINS: [siteOrigin, scriptOrigin, receiver.origin].join(),
      OTEL_EXPORTER_OTLP_ENDPOINT: receiver.origin,
      OTEL_EXPORTER_OTLP_HEADERS: `x-key=${secrets.collectorKey}`,
      ANTHROPIC_API_KEY: secrets.modelKey,
    },
  });
  // Every event reaches its consumer's inbox.
  listeners = await Promise.all(["run-worker", "scheduler"].map(listenAs));
  stage = stageSite(errand);
  stage.reset();
  const file = errand.sample.cookieFile();
  secrets.cookie = JSON.parse(file).cookies[0].value;
  await errand.api.sites.addSite({ name: "x", ...errand.sample.entry });
  ({ site } = await errand.api.sites.importSignIn({ site: "x", file }));
});
afterAll(async () => {
  for (const nats of listeners ?? []) await nats.close();
  await errand?.close();
  receiver.close();
});

async function listenAs(user) {
  const nats = await natsAs(errand, user);
  const callback = (_, message) => message && events.push(message.string());
  nats.subscribe(`inbox.${user}.>`, { callback });
  if (user === "run-worker") nats.subscribe("signal.run-worker.*", { callback });
  await nats.flush();
  return nats;
}

const scrape = () =>
  Promise.all(
    serviceNames.map(async (_, index) =>
      (await fetch(`http://127.0.0.1:${metricsPort + index}/metrics`)).text(),
    ),
  ).then((texts) => texts.join("\n"));

const spansOf = (runId) =>
  receiver
    .got("v1")
    .flatMap(({ json }) => json.resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans
        .flatMap(({ spans }) => spans)
        .map((span) => ({
          ...span,
          label: `${resource.attributes[0].value.stringValue}: ${span.name.split("/").at(-1)}`,
        })),
    )
    .filter(({ traceId }) => traceId === runId.replaceAll("-", ""));

/** The labels from the root down to the last span with this label, once all of them have arrived. */
const pathTo = (runId, label) =>
  until(() => {
    const spans = spansOf(runId);
    const path = [spans.findLast((span) => span.label === label)];
    while (path[0]?.parentSpanId)
      path.unshift(spans.find(({ spanId }) => spanId === path[0].parentSpanId));
    return path[0] && path.map((span) => span.label);
  });

const recordsOf = (name) =>
  errand
    .log(name)
    .split("\n")
    .flatMap((line) => (line ? JSON.parse(line) : []));

const page = (html) => new Response(html, { headers: { "content-type": "text/html" } });

test("a scheduled run is one trace, from its occurrence to the approved click", async () => {
  stage.serve("/stage", '<button data-testid="like">Like herons</button>');
  const click = (request) =>
    call("act_on_page", { action: "click", ref: refIn(lastResult(request), "Like herons") });
  errand.model.script(call("read_site", { path: "/stage" }), click, say("Liked herons."));
  const task = await errand.addTask({
    site,
    instruction: "Like the herons.",
    requestedScopes: ["browser.profile.read", "browser.act"],
    cadence: { kind: { case: "at", value: timestampFromMs(Date.now() + 3_600_000) } },
  });
  await errand.sql(
    "update errand_scheduler.task set next_due_at = date_trunc('second', now()) where id = $1",
    [task.id],
  );
  // Saving any task makes the scheduler look again.
  await errand.addTask();
  const { id, runId } = await until(async () =>
    (await errand.api.approvals.listApprovals({})).approvals.at(0),
  );
  await errand.approvalOf(runId);
  const traceparent = `00-${runId.replaceAll("-", "")}-${"1".repeat(16)}-01`;
  await errand.api.approvals.answerApproval(
    { id, answer: Answer.ALLOW_ONCE },
    { headers: { traceparent } },
  );
  expect((await errand.endOf(runId)).outcome.answer).toMatch(
    /^Liked herons\.\n\n_There were more items[^\n]*$/,
  );
  expect(stage.clicks()).toEqual(["like"]);

  const root = "errand-scheduler: occurrence";
  const act = [root, "errand-run-worker: attempt", "errand-run-worker: tool act_on_page"];
  for (const path of [
    [...act, "errand-browser: Act", "errand-browser: click"],
    [...act, "errand-browser: Act", "errand-consent: DecideBrowserAction"],
    [root, "errand-run-worker: queue"],
    [root, "errand-consent: approval"],
  ])
    expect(await pathTo(runId, path.at(-1))).toEqual(path);
  // The public caller's traceparent was not believed.
  expect(spansOf(runId).map(({ label }) => label)).not.toContain("errand-gateway: AnswerApproval");
  expect(JSON.stringify(receiver.got("v1"))).not.toMatch(/herons|x\.com/i);
  expect(receiver.got("v1")[0].headers["x-key"]).toBe(secrets.collectorKey);

  expect(recordsOf("run-worker")).toContainEqual(
    expect.objectContaining({ runId, msg: "run waits" }),
  );
  const metrics = await scrape();
  for (const series of [
    /^errand_firing_lag_seconds_count\S* 1$/m,
    /^errand_runs_total\{status="succeeded"\S* 1$/m,
    /^errand_model_tokens_total\{direction="input"\S* 300$/m,
    /^errand_model_cost_usd_total\S* 0\.\d+$/m,
    /^errand_queue_depth\{status="waiting"\S* 0$/m,
    /^errand_leases_granted_total\{holder="run"\S* [1-9]/m,
    /^errand_leases\{state="held"/m,
    /^errand_decisions_total\{verdict="allowed"\S* [1-9]/m,
  ])
    expect(metrics).toMatch(series);
});

test("every metric that an alert or the manual names is served", async () => {
  const read = (path) => readFileSync(join(import.meta.dirname, "../..", path), "utf8");
  const [{ rules }] = parse(read("deploy/helm/errand/files/alerts.yaml")).groups;
  const texts = [...rules.map(({ expr }) => expr), read("docs/operate/monitoring.md")];
  const served = [...(await scrape()).matchAll(/^# TYPE (\S+)/gm)].map(([, name]) => name);
  for (const text of texts)
    expect(served).toEqual(expect.arrayContaining(text.match(/errand_(?!service)\w+/g)));
});

test("secrets reach no log, trace, metric, event, error, model request or column", async () => {
  const { api, sample, model } = errand;
  const errors = [];
  const refused = async (promise) => {
    await promise.catch((error) => errors.push(error.message, JSON.stringify(error.details)));
    expect(await reasonOf(promise)).not.toBe("not refused");
  };

  secrets.ownerToken = errand.home.readSecret("owner-token");
  secrets.token = (await api.tokens.createToken({ name: "agent", actor: Actor.DELEGATE })).secret;
  await refused(errand.apiFor(secrets.token).sites.addSite({ name: "no", ...sample.entry }));
  await refused(errand.apiFor(`${secrets.token}0`).tasks.listTasks({}));
  await refused(api.sites.importSignIn({ site: "x", file: `{"cookies":[${secrets.cookie}` }));

  secrets.password = marker();
  let typed;
  sample.overrides.set("https://x.com/door", async (request) => {
    if (request.method === "POST") typed = await request.text();
    return page(`<input type=password oninput="fetch('/door', { method: 'POST', body: value })">
      <script>document.querySelector("input").focus(); fetch("/door", { method: "POST", body: "open" })</script>`);
  });
  await api.sites.addSite({ name: "door", url: "https://x.com/door" });
  const { id } = (await api.signIn.startSignIn({ site: "door" })).signIn;
  let phase;
  const over = watchSignIn(api.signIn, { id, frames: true }, (now) => (phase = now.phase));
  await until(() => typed && phase === SignInPhase.LIVE);
  const input = (kind) =>
    api.signIn.sendInput({ id, events: [{ kind: { case: kind, value: secrets.password } }] });
  await input("insert");
  await until(() => typed === secrets.password);
  await refused(input("key"));
  await api.signIn.cancelSignIn({ id });
  errors.push((await over).failure.message);

  secrets.hookPath = marker();
  secrets.hookKey = marker();
  const hook = {
    url: `${receiver.origin}/hook/${secrets.hookPath}`,
    secret: `whsec_${secrets.hookKey}`,
  };
  const addChannel = () =>
    api.channels.addChannel({ name: "hook", settings: { kind: { case: "webhook", value: hook } } });
  await addChannel();
  await refused(addChannel());
  receiver.script("hook", undefined, status(410, { error: `Nothing is at ${hook.url}` }));

  model.script(say("A briefing."));
  const { run } = await errand.runTask(await errand.addTask({ site }));
  expect(run.outcome.answer).toContain("A briefing.");
  const requests = [...model.requests];
  model.script({ status: 401, error: { message: `Incorrect API key: ${secrets.modelKey}` } });
  const failed = (await errand.runTask(await errand.addTask())).run;
  const { reason, message } = failed.outcome.failure;
  await expect.poll(scrape).toMatch(/^errand_delivery_attempts_total\{state="failed"\S* 1$/m);
  await pathTo(failed.id, "errand-run-worker: model turn");
  await pathTo(run.id, "errand-consent: CheckRun");

  const tables = await errand.sql(
    "select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname like 'errand%'",
  );
  const logs = dirname(errand.home.logFile("gateway"));
  const places = {
    logs: readdirSync(logs).map((name) => readFileSync(join(logs, name), "utf8")),
    traces: receiver.got("v1").map(({ body }) => body),
    metrics: await scrape(),
    events,
    errors: [...errors, message],
    requests: [...requests, ...model.requests],
    columns: await errand.sql(
      tables.map(({ name }) => `select whole::text from ${name} whole`).join(" union all "),
    ),
  };
  // Each place does hold what it should.
  expect(places.metrics).toContain(`errand_runs_total{status="failed",reason="${reason}"`);
  expect(places.metrics).toContain('errand_refusals_total{reason="UNAUTHENTICATED"');
  expect(places.metrics).toContain('errand_delivery_attempts_total{state="delivered"');
  for (const place of ["logs", "traces", "events", "columns"])
    expect(JSON.stringify(places[place]), place).toContain(failed.id);

  const leaks = Object.entries(places).flatMap(([place, contents]) => {
    const text = JSON.stringify(contents);
    return Object.entries(secrets)
      .filter(
        ([, value]) => text.includes(value) || text.includes(Buffer.from(value).toString("hex")),
      )
      .map(([name]) => `${name} in ${place}`);
  });
  expect(leaks).toEqual([]);
});

test("on SIGTERM a call under way finishes, while health checks fail", async () => {
  let release;
  errand.sample.overrides.set("https://x.com/slow", async () => {
    await new Promise((resolve) => (release = resolve));
    return page(`<main>${"Worth the wait. ".repeat(40)}</main>`);
  });
  const reading = errand.api.sites.readSite({ site: site.id, url: "https://x.com/slow" });
  await until(() => release);
  const names = ["gateway", "browser"];
  const checks = names.map((name) => errand.internal("operator", name, Health));
  const isServing = (health) =>
    health.check({}).then(
      ({ status }) => status === SERVING,
      () => false,
    );
  expect(await Promise.all(checks.map(isServing))).toEqual([true, true]);
  const restarted = Promise.all(names.map((name) => errand.kill(name, "SIGTERM")));
  onTestFinished(() => restarted);
  await Promise.all(checks.map((health) => until(async () => !(await isServing(health)))));
  release();
  expect((await reading).text).toContain("Worth the wait.");
  await restarted;
  expect(await errand.sql("select from errand_browser.lease")).toEqual([]);
});

test("on SIGTERM a run and its lease are handed back, and its watcher resumes", async () => {
  // The entry page's lease is given back at once. The one for a read that the model asks for is kept.
  const read = call("read_site", { path: "/ada_quill" });
  errand.model.script(read, () => new Promise(() => {}));
  const { id } = (await errand.api.tasks.runTask({ task: (await errand.addTask({ site })).id }))
    .occurrence;
  const steps = [];
  const watching = watchRun(errand.api.runs, id, (event) => {
    if (event.case === "step") steps.push(event.value.tool);
  });
  const stream = errand.api.runs.watchRun({ id })[Symbol.asyncIterator]();
  await stream.next();
  await until(() => errand.model.requests.length === 2 && steps.length === 2);
  errand.model.script(read, say("Carried on."));
  const restarted = errand.kill("run-worker", "SIGTERM");

  await expect(until(async () => (await stream.next()).done)).rejects.toThrow("is stopping");
  expect((await watching).outcome.answer).toMatch(/^Carried on\.\n\n_There were more items[^\n]*$/);
  expect(steps).toEqual(["read_site", "read_site"]);
  expect(errand.model.requests).toHaveLength(1);
  await restarted;

  // The stopped worker's own span: it ended its attempt in order, and sent its traces.
  const first = spansOf(id).find(({ name }) => name === "attempt");
  expect(first.attributes).toEqual([{ key: "errand.attempt", value: { intValue: 1 } }]);
  await expect
    .poll(() =>
      spansOf(id)
        .filter((span) => span.parentSpanId === first.spanId)
        .map(({ label }) => label),
    )
    .toContain("errand-browser: ReleaseLease");
});

/** Starts a second consent service, with no launcher or migration before it. */
function startAlone(settings = {}) {
  const { home, info } = errand;
  const env = {
    ERRAND_LISTEN: "127.0.0.1:0",
    ERRAND_SCHEDULER_ADDRESS: `127.0.0.1:${info.ports.scheduler}`,
    ERRAND_NATS_URL: natsUrl(home, info.ports.nats, "consent"),
    ERRAND_DATABASE_URL: databaseUrl(home, info.ports.postgres, "errand_consent"),
    ERRAND_DIRECTORY_FILE: home.directoryFile,
    ERRAND_TLS_DIR: home.secretFile("tls/consent"),
    ...settings,
  };
  const child = spawn(process.execPath, [join(cliPath, "../consent.js")], { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const service = { output: "", status: once(child, "close").then(([status]) => status) };
  child.stdout.on("data", (chunk) => (service.output += chunk));
  return service;
}

test.each([
  ["ERRAND_DATABASE_URL", "secret-but-no-url"],
  ["ERRAND_TLS_DIR", "no-such-folder"],
])("a service started by itself names a bad %s", async (name, value) => {
  const service = startAlone({ [name]: value });
  expect(await service.status).toBe(1);
  expect(JSON.parse(service.output).refusal).toEqual({
    reason: "SETTING_INVALID",
    message: expect.stringContaining(`Correct ${name}:`),
  });
  expect(service.output).not.toContain("secret-but");
});

test("a service started by itself waits for an older schema, and refuses a newer", async () => {
  const record = (name) =>
    errand.sql("insert into errand_consent.migration (name) values ($1)", [name]);
  await errand.sql("delete from errand_consent.migration where name = '0001-runs'");
  const early = startAlone();
  await until(() => early.output.includes("waiting for the migrations"));
  expect(early.output).not.toContain('"ready"');
  await record("0001-runs");
  await until(() => early.output.includes('"ready"'));

  await record("9999-future");
  onTestFinished(() => errand.sql("delete from errand_consent.migration where name ~ 'future'"));
  const rolledBack = startAlone();
  expect(await rolledBack.status).toBe(1);
  expect(rolledBack.output).toMatch(/9999-future.*Upgrade Errand/);
});

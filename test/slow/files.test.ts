import { createHash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { PermissionMode, ReportMode } from "#proto/errand/common/v1/execution";
import { startOwnersBrowser } from "#test/console";
import { prepareErrand, randomName, reasonOf, until } from "#test/errand";
import { call, lastResult, resultsOf, say } from "#test/mock-model";
import { pdfOf } from "#test/pdf";
import { startPortal } from "#test/portal";
import { factsOfApproval, summariseAction } from "#wording/describe-action";

let errand;
let portal;
let site;
let project;
beforeAll(async () => {
  [errand, portal] = await Promise.all([prepareErrand(), startPortal()]);
  const { ERRAND_PRIVATE_ORIGINS, ERRAND_HOSTS } = errand.sample.environment;
  await errand.up({
    ERRAND_PRIVATE_ORIGINS: `${ERRAND_PRIVATE_ORIGINS},${portal.origin}`,
    ERRAND_HOSTS: `127.0.0.1=${new URL(portal.origin).host},${ERRAND_HOSTS}`,
  });
  await errand.api.sites.addSite({ name: "portal", url: `${portal.origin}/` });
  site = await signIn();
});
beforeEach(async () => {
  ({ project } = await errand.api.projects.addProject({ name: randomName() }));
  portal.requests.length = 0;
});
afterAll(async () => {
  portal.close();
  await errand.close();
});

const { ASK, ACCEPT_EDITS } = PermissionMode;
const signIn = async () =>
  (await errand.api.sites.importSignIn({ site: "portal", file: portal.cookie })).site;
const pdf = { "content-type": "application/pdf" };
const links = (...names) => names.map((name) => `<p><a href="/${name}">${name}</a></p>`).join("");

/** The number of the link or control with this label, where the model was last shown it. */
function refOf(request, label) {
  const shown = request.messages.map(({ content }) => JSON.stringify(content)).join("\n");
  const found = [...shown.matchAll(new RegExp(`${label} ?\\[[a-z]*(\\d+)`, "g"))].at(-1);
  if (!found) throw new Error(`No "${label}" in ${shown}`);
  return Number(found[1]);
}
const save = (label, path) => (request) => call("save_file", { ref: refOf(request, label), path });
const results = () => resultsOf(errand.model.requests.at(-1)).slice(1);

/** Sends a message whose model reads the portal, and then takes these turns. */
async function send(permissionMode, ...turns) {
  errand.model.script(call("read_site"), ...turns, say("Done."));
  const selection = { site: site.id, project: project.id, permissionMode };
  return errand.api.conversations.sendMessage({ text: "Go on", selection });
}
async function approve(runId, answer = Answer.ALLOW_ONCE) {
  const { id, action } = await errand.approvalOf(runId);
  await errand.api.approvals.answerApproval({ id, answer });
  return summariseAction(action);
}
const inProject = (path) => join(project.workspacePath, path);
const filesInProject = () => readdirSync(project.workspacePath, { recursive: true }).sort();

test("each month, a task saves the new invoice and tells its total, unattended", async () => {
  const invoices = [];
  const issue = (month, total) => {
    portal.file(`/${month}.pdf`, pdfOf([`Total due: EUR ${total}`]), pdf);
    invoices.unshift(
      `<tr><td>Invoice for ${month}<td>Paid<td><a href="/${month}.pdf">Get ${month}</a>`,
    );
    portal.main = `<table><tr><th>Invoice<th>State<th>File${invoices.join("")}</table>`;
  };
  errand.model.answerWith((request) => {
    const shown = JSON.stringify(
      request.messages.slice(request.messages.findLastIndex(({ role }) => role === "user")),
    );
    const total = /Total due: (EUR [\d.]+)/.exec(shown)?.[1];
    if (/Already saved|_FILE|FILE_/.test(shown)) return call("nothing_new");
    if (total) return say(`The total is ${total}.`);
    const [, ref] = /\[(\d+)\] Invoice for/.exec(shown) ?? [];
    return ref ? call("save_file", { ref: Number(ref), path: "invoices/" }) : call("nothing_new");
  });
  const task = await errand.addTask({
    site,
    instruction: "Each month, save the new invoice and tell me the total",
    workspacePath: project.workspacePath,
    requestedScopes: ["browser.profile.read", "project.read", "project.write"],
    permissionMode: ACCEPT_EDITS,
    report: ReportMode.NEW,
  });
  const runTask = async () => (await errand.runTask(task)).run.outcome;

  issue("January", "41.20");
  expect(await runTask()).toMatchObject({ answer: "The total is EUR 41.20." });
  expect(await runTask()).toMatchObject({ nothingNew: true });
  // A download that fails is told, whatever the model says, and its invoice stays new.
  issue("February", "38.75");
  const february = portal.routes.get("/February.pdf");
  portal.file("/February.pdf", "<html>Down for maintenance</html>", pdf);
  expect((await runTask()).answer).toContain("A file was not saved");
  portal.routes.set("/February.pdf", february);
  expect(await runTask()).toMatchObject({ answer: "The total is EUR 38.75." });
  expect(portal.requests.filter((path) => path.endsWith(".pdf"))).toEqual([
    "/January.pdf",
    "/February.pdf",
    "/February.pdf",
  ]);

  // The memory of items has lapsed, and that of files has not.
  await errand.sql("delete from errand_run_worker.seen_item");
  expect(await runTask()).toMatchObject({ nothingNew: true });
  expect(filesInProject()).toEqual(["invoices", "invoices/February.pdf", "invoices/January.pdf"]);
  expect(readFileSync(inProject("invoices/January.pdf"))).toEqual(pdfOf(["Total due: EUR 41.20"]));
  const { files } = await errand.api.projects.listFiles({});
  expect(files).toMatchObject([
    { path: "invoices/February.pdf", alreadyThere: false },
    { path: "invoices/January.pdf", alreadyThere: false },
  ]);
});

test("an invoice behind a button stays new until its click works, and goes to its folder", async () => {
  const row = (month) =>
    `<tr><td>Invoice for ${month}<td><form method=post action=/${month}><button>Get ${month}</button></form>`;
  portal.main = `<table><tr><th>Invoice<th>File${["June", "May", "April"].map(row).join("")}</table>`;
  const task = await errand.addTask({
    site,
    instruction: "Save the invoice for June in invoices/",
    workspacePath: project.workspacePath,
    requestedScopes: ["browser.profile.read", "browser.act", "project.read", "project.write"],
    permissionMode: ACCEPT_EDITS,
    report: ReportMode.NEW,
  });
  const click = (request) =>
    call("act_on_page", { steps: [step(request, "click", "Get June")], folder: "invoices" });
  const runTask = async () => {
    errand.model.script(click, say("Done."));
    const { occurrence } = await errand.api.tasks.runTask({ task: task.id });
    await approve(occurrence.id);
    await until(
      async () =>
        (await errand.api.tasks.getOccurrence({ id: occurrence.id })).occurrence.finishedAt,
    );
  };

  portal.routes.set("/June", (_, response) => response.writeHead(500).end("Try later"));
  await runTask();
  expect(filesInProject()).toEqual([]);
  const disposition = { "content-disposition": 'attachment; filename="June.pdf"' };
  portal.file("/June", pdfOf(["Total due: EUR 9"]), { ...pdf, ...disposition });
  await runTask();
  expect(filesInProject()).toEqual(["invoices", "invoices/June.pdf"]);
});

test("a file is saved whole and beside any other, or not at all", async () => {
  const large = randomBytes(9_000_000);
  portal.file("/large", large, { "content-disposition": 'inline; filename="../../.bashrc"' });
  portal.file("/table", "month,total\r\nMay,12\r\n", { "content-type": "text/csv" });
  portal.file("/form", "<!DOCTYPE html><form><input type=password></form>", pdf);
  portal.file("/echo", `Accept: */*\nCookie: ${portal.cookie}\n`, { "content-type": "text/plain" });
  const answer = (path, status, headers, then = (response) => response.end()) =>
    portal.routes.set(path, (_, response) => then(response.writeHead(status, headers)));
  const cutOff = (response) => response.write(large.subarray(0, 50_000), () => response.destroy());
  answer("/moved", 302, { location: "/table" });
  answer("/away", 302, { location: "https://elsewhere.example/invoice.pdf" });
  answer("/short", 200, { ...pdf, "content-length": 60_000 }, cutOff);
  answer("/broken", 200, pdf, cutOff);
  answer("/huge", 200, { ...pdf, "content-length": 2e9 }, (response) => response.write(large));
  const refused = {
    form: "NOT_A_FILE",
    echo: "NOT_A_FILE",
    missing: "SITE_ERROR",
    away: "ORIGIN_NOT_ALLOWED",
    short: "FILE_INCOMPLETE",
    broken: "FILE_INCOMPLETE",
    huge: "FILE_TOO_LARGE",
  };
  portal.main = links("large", "moved", ...Object.keys(refused));
  writeFileSync(inProject("may.csv"), "Mine.");
  const { runId } = await send(ACCEPT_EDITS, (request) => ({
    toolCalls: [
      save("large"),
      save("moved", "may.csv"),
      save("moved", "may.csv"),
      save("moved", "../out.csv"),
      ...Object.keys(refused).map((name) => save(name, `${name}.txt`)),
    ].flatMap((turn) => turn(request).toolCalls),
  }));
  await errand.endOf(runId);

  const [first, beside, again, ...failures] = results();
  const [, name] = /^Saved "(downloads\/[^"/.][^"/]*bashrc)" \(9.0 MB, 9000000 bytes\)\.$/.exec(
    first,
  ) ?? [first];
  expect(readFileSync(inProject(name)).equals(large)).toBe(true);
  expect(beside).toMatch(/^Saved "may \(2\).csv" \(21 bytes\). "may.csv" already exists.*May,12/s);
  expect(again).toMatch(/^Already saved.*"may \(2\).csv".*saved before.*May,12/s);
  expect(failures.map((text) => text.split(":")[0])).toEqual([
    "PATH_OUTSIDE_PROJECT",
    ...Object.values(refused),
  ]);
  expect(filesInProject()).toEqual(["downloads", name, "may (2).csv", "may.csv"].sort());
  expect(readFileSync(inProject("may.csv"), "utf8")).toBe("Mine.");
  const { entries } = await errand.api.approvals.listAudit({});
  expect(entries.map(({ action }) => summariseAction(action))).toContain(
    `read "${portal.origin}/large" on portal`,
  );
});

test("in Ask, the write and a link that acts are each approved, and the owner gets the file", async () => {
  const token = "b81e6c0d94a7f3251c8e0d6b7a9f4e23";
  const drawing = '<svg xmlns="http://www.w3.org/2000/svg" onload="document.title=1"/>';
  portal.file("/export", drawing, { "content-type": "image/svg+xml" });
  portal.main = `<input type=hidden name=csrf_token value=${token}><a href="/export?csrf_token=${token}">Export</a>`;
  const { runId, conversationId } = await send(ASK, save("Export", "chart.svg"));
  expect(await approve(runId)).toBe('save a file from the site to "chart.svg"');
  await errand.approvalOf(runId);
  expect(portal.requests.join()).not.toContain("export");
  expect(await approve(runId)).toBe('load the link "Export" on portal');
  await errand.endOf(runId);
  expect(portal.requests.filter((path) => path.startsWith("/export"))).toHaveLength(1);

  const [file] = (await errand.cli("file", "list", "--run", runId, "--json")).json.files;
  expect(file).toMatchObject({ path: "chart.svg", size: drawing.length });
  const copy = () => errand.cli("file", "download", file.id, errand.home.root);
  await copy();
  expect(readFileSync(errand.home.path("chart.svg"), "utf8")).toBe(drawing);
  expect((await copy()).stderr).toContain("exists already");

  const browser = await startOwnersBrowser(errand);
  try {
    const page = await browser.open(`/conversations/${conversationId}`);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Download chart.svg" }).click(),
    ]);
    expect(download.suggestedFilename()).toBe("chart.svg");
    expect(readFileSync(await download.path(), "utf8")).toBe(drawing);
    expect(browser.faults).toEqual([]);
  } finally {
    await browser.close();
  }

  const refusalFor = (api) =>
    reasonOf(api.projects.downloadFile({ id: file.id })[Symbol.asyncIterator]().next());
  expect(await refusalFor(await errand.apiAs({ actor: "delegate" }))).toBe("OWNER_REQUIRED");
  expect(await refusalFor(await errand.apiAs({ scopes: ["conversation.read"] }))).toBe(
    "SCOPE_MISSING",
  );
  writeFileSync(inProject("chart.svg"), "Something else.");
  expect(await refusalFor(errand.api)).toBe("FILE_NOT_FOUND");
});

test("a session that ends before the download saves nothing, until the owner has signed in", async () => {
  portal.file("/march", pdfOf(["Total due: EUR 7"]), pdf);
  portal.main = links("march");
  const { runId } = await send(ACCEPT_EDITS, (request) => {
    portal.signedIn = false;
    return save("march", "march.pdf")(request);
  });
  await until(async () => (await errand.findRun(runId))?.wait?.reason === "SIGN_IN_NEEDED");
  expect(filesInProject()).toEqual([]);
  // As a run-worker leaves it, if it is killed while a file arrives.
  writeFileSync(inProject(`.errand-${runId}.${runId}.part`), "%PDF-");
  portal.signedIn = true;
  await signIn();
  await errand.endOf(runId);
  expect(lastResult(errand.model.requests.at(-1))).toContain("Total due: EUR 7");
  expect(filesInProject()).toEqual(["march.pdf"]);
});

const step = (request, action, label, value) => ({ action, ref: refOf(request, label), value });
const plan =
  (...steps) =>
  (request) =>
    call("act_on_page", { steps: steps.map((one) => step(request, ...one)) });
/** What happens when a wait outlasts the two minutes for which its page is kept. */
async function loseKeptPage(runId) {
  await errand.approvalOf(runId);
  await errand.sql("delete from errand_browser.lease");
  await errand.api.sites.readSite({ site: site.id, items: 1 });
}

test("what approved clicks download is saved, and waits for the owner in Ask", async () => {
  const disposition = { "content-disposition": 'attachment; filename="statement.pdf"' };
  portal.file("/statement", pdfOf(["Balance: EUR 90"]), { ...pdf, ...disposition });
  portal.main = `<form method=post action=/statement><button>Statement</button></form>
    <button onclick="const a = document.createElement('a'); a.download = 'rows.csv';
      a.href = window.URL.createObjectURL(new Blob(['month,total\\nMay,12'])); a.click()">Rows</button>`;
  const unattended = await send(ACCEPT_EDITS, plan(["click", "Statement"]));
  await approve(unattended.runId);
  await errand.endOf(unattended.runId);
  expect(results()[0]).toMatch(/^Clicked.*\nSaved "downloads\/statement.pdf" .*Balance: EUR 90/s);

  const { runId } = await send(ASK, plan(["click", "Rows"]));
  const { id } = await errand.approvalOf(runId);
  await approve(runId);
  await until(async () => (await errand.approvalOf(runId)).id !== id);
  await loseKeptPage(runId);
  expect(filesInProject()).toEqual(["downloads", "downloads/statement.pdf"]);
  expect(await approve(runId)).toBe('save a file from the site to "downloads/rows.csv"');
  await errand.endOf(runId);
  expect(results()[0]).toMatch(/^Clicked.*\nSaved "downloads\/rows.csv" \(18 bytes\).*May,12/s);
  expect(readFileSync(inProject("downloads/rows.csv"), "utf8")).toBe("month,total\nMay,12");
  expect(await errand.sql("select from errand_run_worker.waiting_chunk")).toEqual([]);
});

test("a plan attaches a project's files, and its approval holds only for their content", async () => {
  const posts = [];
  portal.routes.set("/claim", async (request, response) => {
    posts.push(await new Response(await buffer(request), { headers: request.headers }).formData());
    response.writeHead(303, { location: "/" }).end();
  });
  portal.main = `<form method=post action=/claim enctype=multipart/form-data>
    <label>Purpose <input name=purpose></label>
    <input type=file name=receipt aria-label=Receipts multiple hidden><button>Send</button></form>`;
  const scan = randomBytes(5_000_000);
  writeFileSync(inProject("scan.png"), scan);
  writeFileSync(inProject("note.txt"), "Taxi, 12");
  const { runId } = await send(
    ACCEPT_EDITS,
    plan(["upload", "Receipts", "../note.txt"]),
    plan(
      ["type", "Purpose", "Travel"],
      ["upload", "Receipts", "scan.png"],
      ["upload", "Receipts", "note.txt"],
      ["click", "Send"],
    ),
  );
  const first = await errand.approvalOf(runId);
  expect(Object.values(factsOfApproval(first)).join()).toContain('attach "scan.png" (5.0 MB) to');
  writeFileSync(inProject("note.txt"), "Taxi, 99");
  await approve(runId);
  const second = await until(() =>
    errand.approvalOf(runId).then((one) => one.id !== first.id && one),
  );
  expect(second.action.detail.value.steps[2].file.sha256).toBe(
    createHash("sha256").update("Taxi, 99").digest("hex"),
  );
  expect(posts).toEqual([]);
  await loseKeptPage(runId);
  await approve(runId);
  await errand.endOf(runId);

  expect(results()[0]).toMatch(/^PATH_OUTSIDE_PROJECT/);
  expect(results()[1]).toContain('"Receipts" now holds "note.txt" (8 bytes).');
  expect(posts.map((post) => post.get("purpose"))).toEqual(["Travel"]);
  const [sentScan, sentNote] = posts[0].getAll("receipt");
  expect(scan.equals(Buffer.from(await sentScan.arrayBuffer()))).toBe(true);
  expect([sentNote.name, await sentNote.text()]).toEqual(["note.txt", "Taxi, 99"]);
});

test("a file is attached again if its page is lost while a confirm() waits", async () => {
  const posts = [];
  portal.routes.set("/claim", async (request, response) => {
    posts.push(String(await buffer(request)));
    response.writeHead(303, { location: "/" }).end();
  });
  portal.main = `<form method=post action=/claim enctype=multipart/form-data onsubmit="return confirm('Sure?')">
    <input name=for value="Caf&eacute; &#x263a;"><input type=file name=receipt aria-label=Receipt><button>Send</button></form>`;
  writeFileSync(inProject("note.txt"), "Taxi, 12");
  const { runId } = await send(
    ACCEPT_EDITS,
    plan(["upload", "Receipt", "note.txt"], ["click", "Send"]),
  );
  const { id } = await errand.approvalOf(runId);
  await approve(runId);
  await until(async () => (await errand.approvalOf(runId)).id !== id);
  await loseKeptPage(runId);
  await approve(runId);
  await errand.endOf(runId);
  expect(posts).toEqual([expect.stringContaining("Taxi, 12")]);
});

test("downloads are saved through a pop-up and past a confirm(), and the owner hears of one that failed", async () => {
  portal.file("/april.pdf", pdfOf(["April"]), pdf);
  portal.file("/may.pdf", pdfOf(["May"]), pdf);
  portal.file("/june.pdf", "<html>Down for maintenance</html>", pdf);
  portal.main = `<button onclick="window.open('/april.pdf')">April</button>
    <form method=post action=/may.pdf target=_blank><button>May</button></form>
    <button onclick="if (confirm('Sure?')) location = '/june.pdf'">June</button>`;
  const { runId } = await send(
    ACCEPT_EDITS,
    plan(["click", "April"], ["click", "May"], ["click", "June"]),
  );
  const { id } = await errand.approvalOf(runId);
  await approve(runId);
  await until(async () => (await errand.approvalOf(runId)).id !== id);
  await approve(runId);
  expect((await errand.endOf(runId)).outcome.answer).toContain("A file was not saved");
  expect(filesInProject()).toEqual(["downloads", "downloads/april.pdf", "downloads/may.pdf"]);
  expect(portal.requests.filter((path) => path.endsWith(".pdf"))).toHaveLength(3);
});

test("a form's request is compared even if it leaves late, or is not in UTF-8", async () => {
  portal.routes.set("/claim", (_, response) => response.writeHead(303, { location: "/" }).end());
  const form = (name, more) =>
    `<form method=post action=/claim ${more}><input name=for value="Caf&eacute; &#x263a; 1+1"><button>${name}</button></form>`;
  portal.main =
    form("Plain", `onsubmit="setTimeout(() => this.submit(), 1500); return false"`) +
    form("Altered", `onsubmit="this.for.value = 'Bar'"`);
  const { runId } = await send(ACCEPT_EDITS, plan(["click", "Plain"], ["click", "Altered"]));
  await approve(runId);
  await errand.endOf(runId);
  expect(results()[0]).toMatch(/held and not sent.*Step 1: .*matched the plan/s);
  expect(portal.requests.filter((path) => path === "/claim")).toHaveLength(1);
});

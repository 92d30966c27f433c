import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Answer, RequestCheck, StepStatus } from "#proto/errand/approval/v1/approval_service";
import { reasonOf, startErrand, until } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { refIn, stageSite } from "#test/staged-site";

let errand;
let site;
let stage;
/** The body of each request that reached /save. */
let saved;
beforeAll(async () => {
  errand = await startErrand();
  site = await errand.addSignedInSite();
  stage = stageSite(errand);
});
beforeEach(() => {
  stage.reset();
  saved = [];
  errand.sample.overrides.set("https://x.com/save", async (request) => {
    saved.push(await request.text());
    return Response.redirect("https://x.com/cy_marsh", 303);
  });
});
afterAll(() => errand.close());

const { DONE, STOPPED, NOT_TRIED } = StepStatus;
const answer = ({ id }, answer = Answer.ALLOW_ONCE) =>
  errand.api.approvals.answerApproval({ id, answer });
const approvalsOf = async (runId) =>
  (await errand.api.approvals.listApprovals({ runId })).approvals;
const statusesOf = ({ steps }) => steps.map(({ status }) => status);
const toldToModel = () => lastResult(errand.model.requests.at(-1));

const htmlResponse = (html) => new Response(html, { headers: { "content-type": "text/html" } });

/** Serves a page that is made anew at each load. */
function serve(content) {
  const main = () =>
    `<main data-testid="primaryColumn">${content()}<p>${"Some words to read. ".repeat(30)}</main>`;
  stage.edit("/stage", (html) => html.replace(/<main.*<\/main>/s, main));
}

/** Has the model plan `[action, label, value]` steps on the staged page, and then end with `lastTurn`. */
function scriptPlan(moves, lastTurn) {
  const stepsOn = (page) =>
    moves.map(([action, label, value]) => ({ action, ref: refIn(page, label), value }));
  errand.model.script(
    call("read_site", { path: "/stage", controls: true }),
    (request) => call("act_on_page", { steps: stepsOn(lastResult(request)) }),
    lastTurn,
  );
}

/** Sends a message that leads to a plan, and waits until the owner is asked. */
async function plan(...moves) {
  scriptPlan(moves, say("Over."));
  const message = { text: "Go on", selection: { site: site.id } };
  const { runId } = await errand.api.conversations.sendMessage(message);
  return { runId, approval: await errand.approvalOf(runId) };
}

async function losePage(runId) {
  await until(async () => (await errand.findRun(runId)).wait);
  await errand.sql("delete from errand_browser.lease");
  await errand.api.sites.readSite({ site: site.id, items: 1 });
}

/** Two of its hidden fields are new at each load, and only one of them has a token's name. */
const timesheet = ({ id = 7, week = "Week 12", client = "Acme", more = "" } = {}) => `
  <h1>${week}</h1><p>${Date.now()}</p>
  <form method="post" action="/save" ${more}
    oninput="total.value = hours.value * 10; this.querySelector('button').disabled = false; navigator.sendBeacon('/typed')">
    <input type="hidden" name="sheet_id" value="${id}"><input type="hidden" name="csrf" value="${randomUUID()}">
    <input type="hidden" name="k" value="a1${randomUUID()}">
    <input name="client" aria-label="Client" value="${client}"><input name="hours" aria-label="Hours">
    <textarea name="note" aria-label="Note"></textarea><input name="total" aria-label="Total" value="5" readonly>
    <label>Billable <input type="checkbox" name="billable"></label><button disabled>Send</button>
  </form>`;
const filling = [
  ["type", "Hours", "8"],
  ["type", "Note", "Für dich\nand me"],
  ["check", "Billable "],
  ["click", "Send"],
];
function countKeys() {
  const typed = [];
  errand.sample.overrides.set("https://x.com/typed", () => new Response(void typed.push(1)));
  return typed;
}

test("a form takes one approval, which shows all of it and holds through a restart", async () => {
  const typed = countKeys();
  serve(timesheet);
  const { runId, approval } = await plan(...filling);
  const { stdout } = await errand.cli("approvals", "list");
  for (const line of [
    'asks to fill in 3 fields and click the button "Send" on',
    "@sample_owner",
    'type "Für dich\\nand me" into the textbox "Note"',
    "Sends the form by POST to https://x.com/save",
    '"Client": "Acme"',
    `errand approvals picture ${approval.id}`,
  ])
    expect(stdout).toContain(line);
  const file = join(errand.home.root, "page.jpg");
  await errand.cli("approvals", "picture", approval.id, file);
  expect(readFileSync(file).subarray(0, 2).toString("hex")).toBe("ffd8");
  expect(typed).toEqual([]);

  await errand.restart();
  await answer(approval);
  expect((await errand.endOf(runId)).outcome.answer).toBe("Over.");
  expect(saved).toHaveLength(1);
  expect(Object.fromEntries(new URLSearchParams(saved[0]))).toMatchObject({
    sheet_id: "7",
    hours: "8",
    note: "Für dich\r\nand me",
    total: "80",
    billable: "on",
  });
  expect(errand.model.requests).toHaveLength(3);
  expect(toldToModel()).toMatch(/^All 4 steps were taken.*"Total" was "5" and is now "80"/s);
  const [answered, ...others] = await approvalsOf(runId);
  expect(others).toEqual([]);
  expect(statusesOf(answered)).toEqual([DONE, DONE, DONE, DONE]);
  expect((await errand.cli("audit", "--limit", "1")).stdout).toMatch(
    /Request check +.*matched the plan/,
  );
});

test("a page that differs when it is loaded again gets no key, and both are told how", async () => {
  const typed = countKeys();
  serve(timesheet);
  const { runId, approval } = await plan(...filling);
  await losePage(runId);
  serve(() => timesheet({ id: 8, week: "Week 13", client: "Initech" }));
  await answer(approval);
  const { outcome } = await errand.endOf(runId);
  for (const told of [outcome.answer, toldToModel(), (await approvalsOf(runId))[0].result]) {
    expect(told).toContain('the heading was "Week 12" and is now "Week 13"');
    expect(told).toContain('the hidden field "sheet_id" has another value');
    expect(told).toContain('the field "Client" was "Acme" and is now "Initech"');
    expect(told).not.toMatch(/"csrf"|"k"/);
  }
  expect([typed, saved]).toEqual([[], []]);
});

test.each([
  ["sent", "", Answer.ALLOW_ONCE, /^What you approved was done\..*Clicked "Send"/s, 1],
  ["denied", "", Answer.DENY, /^An action on the page did not go through\. You denied this\./, 0],
  ["stopped", 'onsubmit="hours.value = 80"', Answer.ALLOW_ONCE, /^What you approved did not go/, 0],
])("a task's form that was %s is never nothing new", async (_, more, given, told, sent) => {
  serve(() => timesheet({ more }));
  const task = await errand.addTask({
    site,
    requestedScopes: ["browser.profile.read", "browser.act"],
  });
  scriptPlan(filling, call("nothing_new"));
  const { id } = (await errand.api.tasks.runTask({ task: task.id })).occurrence;
  await answer(await errand.approvalOf(id), given);
  const { outcome } = await errand.endOf(id);
  expect(outcome).toMatchObject({ nothingNew: false, answer: expect.stringMatching(told) });
  expect(saved).toHaveLength(sent);
  const request = JSON.stringify(errand.model.requests[0]);
  expect(request).toContain("due on an unchanged page too");
  expect(request).not.toContain(String(Number.MAX_SAFE_INTEGER));
});

test("a form that is changed as it is sent does not leave", async () => {
  const more = `enctype="multipart/form-data" onsubmit="hours.value = 80"`;
  serve(() => timesheet({ more }));
  const { runId, approval } = await plan(...filling);
  await answer(approval);
  expect((await errand.endOf(runId)).outcome.answer).toContain(
    'another value for the field "Hours"',
  );
  expect((await approvalsOf(runId))[0].steps[3]).toMatchObject({
    status: STOPPED,
    requestCheck: RequestCheck.DIFFERED,
  });
  expect(saved).toEqual([]);
});

const birds = ["Herons", "Gulls", "Terns"];
const likes = birds.map((bird) => ["click", `${bird}[^]*?Like`]);

test("like actions are one approval, though each leads to another page", async () => {
  const row = (bird) =>
    `<li>${bird} nest here <form method="post" action="/save"><button name="id" value="${bird}">Like</button></form>`;
  serve(() => `<ul>${birds.map(row).join("")}</ul>`);
  const { runId, approval } = await plan(...likes);
  await answer(approval);
  await errand.endOf(runId);
  expect(saved).toEqual(["id=Herons", "id=Gulls", "id=Terns"]);
  const [{ steps }] = await approvalsOf(runId);
  expect(steps.map(({ requestCheck }) => requestCheck)).toEqual(
    Array(3).fill(RequestCheck.MATCHED),
  );
});

test("a list that gives its nodes to other rows still has the planned ones removed", async () => {
  const row = (bird) =>
    `<li><span>${bird} nest here</span> <button onclick="drop(this.parentNode)">Remove</button>`;
  serve(
    () => `<ul>${birds.map(row).join("")}</ul><script>function drop(row) {
    fetch("/save", { method: "POST", body: row.firstChild.textContent });
    for (; row.nextElementSibling; row = row.nextElementSibling)
      row.firstChild.textContent = row.nextElementSibling.firstChild.textContent;
    row.remove();
  }</script>`,
  );
  const { runId, approval } = await plan(
    ["click", "Herons[^]*?Remove"],
    ["click", "Gulls[^]*?Remove"],
  );
  await answer(approval);
  await errand.endOf(runId);
  expect(saved).toEqual(["Herons nest here", "Gulls nest here"]);
});

test("Stop ends a plan, and the approval shows which steps had happened", async () => {
  const row = (bird) =>
    `<li>${bird} nest here <button onclick="fetch('/like?${bird}', { method: 'POST' }); this.textContent = 'Liked'">Like</button>`;
  serve(() => `<ul>${birds.map(row).join("")}</ul>`);
  const { runId, approval } = await plan(...likes);
  const liked = [];
  errand.sample.overrides.set("https://x.com/like", async ({ url }) => {
    if (liked.push(url.split("?")[1]) === 2)
      await errand.api.conversations.cancelRun({ id: runId });
    return new Response();
  });
  await answer(approval);
  const { steps } = await until(async () =>
    (await approvalsOf(runId)).find(({ result }) => result),
  );
  expect(liked).toEqual(["Herons", "Gulls"]);
  expect(steps[0]).toMatchObject({
    status: DONE,
    result: expect.stringContaining("Liked"),
    requestCheck: RequestCheck.NOT_POSSIBLE,
  });
  expect(steps[1].status).not.toBe(NOT_TRIED);
  expect([STOPPED, NOT_TRIED]).toContain(steps[2].status);
});

test.each([
  ["allowed on the same page", Answer.ALLOW_ONCE, false, ["why=Spam"]],
  ["allowed after the page was lost", Answer.ALLOW_ONCE, true, ["why=Spam"]],
  ["denied", Answer.DENY, false, []],
])("a page's confirm() is put to the owner, and %s", async (_, given, isLost, expected) => {
  serve(
    () => `<form method="post" action="/save" onsubmit="return confirm('Delete 3 drafts?')">
    <input name="why" aria-label="Reason"><button>Delete</button></form>`,
  );
  const { runId, approval } = await plan(["type", "Reason", "Spam"], ["click", "Delete"]);
  await answer(approval);
  const question = await until(async () =>
    (await approvalsOf(runId)).find(({ id }) => id !== approval.id),
  );
  expect((await errand.cli("approvals", "show", question.id)).stdout).toContain(
    'answer OK to "Delete 3 drafts?"',
  );
  expect(saved).toEqual([]);
  if (isLost) await losePage(runId);
  await answer(question, given);
  await errand.endOf(runId);
  expect(saved).toEqual(expected);
  expect(toldToModel()).toContain('The page asked "Delete 3 drafts?"');
});

test.each([
  ["kept", false, ["pay", "mail"]],
  ["lost", true, ["pay"]],
])(
  "what a step sent before its confirm() is not sent again on a %s page",
  async (_, isLost, expected) => {
    const send = (body) => `fetch('/write?${body}', { method: 'POST' })`;
    const written = [];
    errand.sample.overrides.set("https://x.com/write", ({ url }) =>
      Response.json(written.push(url.split("?")[1])),
    );
    serve(
      () =>
        `<button onclick="${send("pay")}.then(() => confirm('Mail a receipt?') && ${send("mail")})">Pay</button>`,
    );
    const { runId, approval } = await plan(["click", "Pay"]);
    await answer(approval);
    const question = await until(async () =>
      (await approvalsOf(runId)).find(({ id }) => id !== approval.id),
    );
    if (isLost) await losePage(runId);
    await answer(question);
    const { outcome } = await errand.endOf(runId);
    expect(written).toEqual(expected);
    expect(toldToModel()).toContain("had gone the first time, and was not repeated");
    expect(outcome.answer.includes("did not go through")).toBe(isLost);
  },
);

test("a script's form and a button's loose fields are bound too, and a card's number is kept nowhere", async () => {
  const page = (id, payee) => `<form method="post" action="/save?id=${id}">
      <input name="card_number" aria-label="Card" value="4111111111111111">
      <button type="button" onclick="form.submit()">Send</button></form>
    <div><input aria-label="Payee" value="${payee}"><button>Pay</button></div>`;
  serve(() => page(1, "Ada"));
  const { runId, approval } = await plan(["click", "Send"], ["click", "Pay"]);
  expect(JSON.stringify(approval.action)).not.toContain("4111111111111111");
  await losePage(runId);
  serve(() => page(2, "Eve"));
  await answer(approval);
  const { answer: told } = (await errand.endOf(runId)).outcome;
  expect(told).toMatch(/the form's address was .*id=1.* and is now .*id=2/);
  expect(told).toContain('the field "Payee" was "Ada" and is now "Eve"');
  expect(saved).toEqual([]);
});

test("one secret field denies the whole plan, and its text is kept nowhere", async () => {
  const typed = countKeys();
  serve(
    () =>
      `<form oninput="navigator.sendBeacon('/typed')"><input aria-label="Name"><input aria-label="Code" autocomplete="one-time-code"></form>`,
  );
  const type = (request, label, value) => ({
    action: "type",
    ref: refIn(lastResult(request), label),
    value,
  });
  errand.model.script(call("read_site", { path: "/stage" }), (request) =>
    call("act_on_page", {
      steps: [type(request, "Name", "Ada"), type(request, "Code", "hunter2")],
    }),
  );
  const message = { text: "Go on", selection: { site: site.id } };
  await errand.endOf((await errand.api.conversations.sendMessage(message)).runId);
  expect(toldToModel()).toMatch(/^ACTION_DENIED/);
  const stored = await errand.sql(
    "select content::text from errand_run_worker.step union all select action::text from errand_consent.audit",
  );
  expect(JSON.stringify(stored)).not.toContain("hunter2");
  expect(typed).toEqual([]);
});

test("a form on a page whose address ends in a verb is found again after the page was lost", async () => {
  serve(() => `<a href="/drafts/7/delete/">Remove the draft</a>`);
  const form = `<p>${"Are you sure? ".repeat(40)}<form method="post" action="/save"><button>Yes</button></form>`;
  errand.sample.overrides.set("https://x.com/drafts/7/delete/", () => htmlResponse(form));
  errand.model.script(
    call("read_site", { path: "/stage" }),
    call("read_site", { path: "/drafts/7/delete/" }),
    (request) => call("act_on_page", { action: "click", ref: refIn(lastResult(request), "Yes") }),
    say("Over."),
  );
  const message = { text: "Go on", selection: { site: site.id } };
  const { runId } = await errand.api.conversations.sendMessage(message);
  const approval = await errand.approvalOf(runId);
  await losePage(runId);
  await answer(approval);
  expect((await errand.endOf(runId)).outcome.answer).toBe("Over.");
  expect(saved).toHaveLength(1);
});

test.each([
  ["a redirect", (to) => Response.redirect(to, 302), "/drafts/7/delete"],
  ["a script", (to) => htmlResponse(`<script>location = "${to}"</script>`), "/logout"],
])("a read does not follow %s to an address that acts", async (_, leadTo, path) => {
  const { overrides } = errand.sample;
  overrides.set("https://x.com/short", () => leadTo(`https://x.com${path}`));
  overrides.set(`https://x.com${path}`, () => htmlResponse(String(saved.push(path))));
  const read = errand.api.sites.readSite({ site: site.id, url: "/short" });
  expect(await reasonOf(read)).toBe("LINK_ACTS");
  expect(saved).toEqual([]);
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { scopesThatOpen } from "#policy/access";
import { tokenScopes } from "#policy/scopes";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { Actor } from "#proto/errand/common/v1/caller";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { randomName, reasonOf, startErrand, until } from "#test/errand";
import { call, say } from "#test/mock-model";
import { attempt, publicMethods } from "#test/public-calls";

const callsPerMinute = 1000;
let errand;
let api;
beforeAll(async () => {
  errand = await startErrand({
    environment: { ERRAND_TOKEN_CALLS_PER_MINUTE: String(callsPerMinute) },
  });
  api = errand.api;
});
afterAll(() => errand.close());

async function issue(actor, scopes = [], by = api) {
  const { token, secret } = await by.tokens.createToken({ name: randomName(), actor, scopes });
  return { ...token, secret, api: errand.apiFor(secret) };
}

const post = (path, headers, body = {}) =>
  fetch(`${errand.info.url}/errand.session.v1.SessionService/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: errand.info.url, ...headers },
    body: JSON.stringify(body),
  });

test("a token is shown once, listed with its last use, and dead once revoked", async () => {
  const { json: made } = await errand.cli("token", "create", "agent", "--json");
  const lastUse = async () =>
    (await api.tokens.listTokens({})).tokens.find(({ id }) => id === made.id).lastUsedAt;
  const agent = errand.apiFor(made.secret);
  expect(made.actor).toBe("delegate");
  expect(made.scopes.join()).not.toMatch(/browser|project|web/);
  expect(await lastUse()).toBeUndefined();
  await agent.tasks.listTasks({});
  const first = await lastUse();
  await agent.tasks.listTasks({});
  expect(first).toBeDefined();
  expect(await lastUse()).toEqual(first);

  const { stdout } = await errand.cli("token", "list");
  const stored = JSON.stringify(await errand.sql("select * from errand_gateway.token"));
  expect(stdout).toMatch(/agent +delegate/);
  expect(stdout + stored + errand.log("gateway")).not.toContain(made.secret);

  const again = () => reasonOf(api.tokens.createToken({ name: "agent", actor: Actor.SURFACE }));
  expect(await again()).toBe("NAME_TAKEN");
  expect((await errand.cli("token", "revoke", "agent")).code).toBe(0);
  expect(await reasonOf(agent.tasks.listTasks({}))).toBe("UNAUTHENTICATED");
  expect(await again()).toBe("not refused");
});

test("only an owner makes tokens, and never one broader than the token that makes it", async () => {
  const narrow = await issue(Actor.OWNER, ["schedule.read", "token.manage"]);
  expect(await reasonOf(issue(Actor.OWNER, ["browser.act"], narrow.api))).toBe("SCOPE_MISSING");
  expect((await issue(Actor.OWNER, [], narrow.api)).scopes).toEqual(narrow.scopes);
  expect((await issue(Actor.DELEGATE, [], narrow.api)).scopes).toEqual(["schedule.read"]);
  expect(await reasonOf(issue(Actor.SCHEDULER))).toBe("INVALID_REQUEST");
  const delegate = await issue(Actor.DELEGATE);
  expect(await reasonOf(issue(Actor.SURFACE, [], delegate.api))).toBe("OWNER_REQUIRED");
});

/** The names of the public calls that let a token past the access check. */
async function callsOpenTo({ secret }, methods = publicMethods) {
  const results = await Promise.all(methods.map((one) => attempt(errand, secret, one, {})));
  const isOpen = (_, index) => !["SCOPE_MISSING", "OWNER_REQUIRED"].includes(results[index].reason);
  return methods
    .filter(isOpen)
    .map(({ name }) => name)
    .sort()
    .join(" ");
}

test("a token's scopes bound every public call", async () => {
  const needNoScope = "CloseSession GetSession OpenSession";
  expect(await callsOpenTo(await issue(Actor.OWNER, ["web.read"]))).toBe(needNoScope);
  expect(await callsOpenTo(await issue(Actor.OWNER, ["browser.profile.read"]))).toBe(
    "CheckSignIn CloseSession GetSession GetSite ListSites OpenSession ReadSite",
  );
  const readingScopes = tokenScopes.filter((scope) => scope.endsWith(".read"));
  const openToReader = await callsOpenTo(await issue(Actor.OWNER, readingScopes));
  expect(openToReader.replace(/\b(Get|List|Count|Watch)\w+ ?/g, "").trim()).toBe(
    "CheckSignIn CloseSession CreateLink DownloadFile ExplainFollow OpenSession PreviewCadence ReadSite",
  );

  for (const method of publicMethods.filter(({ name }) => !needNoScope.includes(name))) {
    const others = tokenScopes.filter((scope) => !scopesThatOpen(method).includes(scope));
    expect(await callsOpenTo(await issue(Actor.OWNER, others), [method])).toBe("");
  }
});

test("no scope opens an owner's call to a surface or a delegate", async () => {
  // No call makes such a token, so it is put in the database.
  const withEveryScope = async (actor) => {
    const token = await issue(Actor[actor.toUpperCase()]);
    await errand.sql("update errand_gateway.token set scopes = $1 where id = $2", [
      tokenScopes,
      token.id,
    ]);
    return token;
  };
  expect(await callsOpenTo(await withEveryScope("surface"))).toBe(
    "CancelRun CreateConversation GetRun GetSession OpenSession SendMessage WatchRun",
  );
  const openToDelegate = await callsOpenTo(await withEveryScope("delegate"));
  expect(openToDelegate).toBe(
    `ApplyTasks CancelRun CancelTask CreateConversation CreateTask ExplainFollow GetConversation GetDefaultMode
     GetDefaults GetModel GetOccurrence GetProject GetRun GetSession GetSite GetTask ListModels
     ListOccurrences ListProjects ListRevisions ListRuns ListSites ListTasks OpenSession PauseTask
     PreviewCadence ResumeTask RunTask SendMessage UpdateTask WatchRun`.replace(/\s+/g, " "),
  );
});

test("to allow an action, a token needs that action's scope; to deny it, it does not", async () => {
  errand.model.script(call("change_task", { action: "create", name: "b", instruction: "Hi." }));
  const { runId } = await api.conversations.sendMessage({ text: "Hello" });
  const { id } = await errand.approvalOf(runId);
  const { approvals } = (await issue(Actor.OWNER, ["conversation.write"])).api;
  errand.model.script(say("Very well."));
  const answer = (answer) => reasonOf(approvals.answerApproval({ id, answer }));
  expect(await answer(Answer.ALLOW_ONCE)).toBe("SCOPE_MISSING");
  expect(await answer(Answer.DENY)).toBe("not refused");
  await errand.endOf(runId);
});

test("a token cannot choose a mode that frees what it may not allow", async () => {
  errand.model.script(say("Hello."));
  const { runId, conversationId: id } = await api.conversations.sendMessage({ text: "Hi" });
  await errand.endOf(runId);
  const narrow = (await issue(Actor.OWNER, ["conversation.write", "settings.manage"])).api;
  const choose = (as, permissionMode) =>
    reasonOf(as.conversations.configureConversation({ id, selection: { permissionMode } }));
  expect(await choose(narrow, PermissionMode.AUTO)).toBe("SCOPE_MISSING");
  expect(
    await reasonOf(narrow.approvals.setDefaultMode({ mode: PermissionMode.ACCEPT_EDITS })),
  ).toBe("SCOPE_MISSING");
  expect(await choose(api, PermissionMode.AUTO)).toBe("not refused");
  expect(await choose(narrow, PermissionMode.ASK)).toBe("not refused");
});

test("only an owner's token can be given a management scope", async () => {
  expect(await reasonOf(issue(Actor.DELEGATE, ["site.manage"]))).toBe("INVALID_REQUEST");
});

test("revoking a token cancels its run and ends its console session", async () => {
  const laptop = await issue(Actor.OWNER);
  const { url } = await laptop.api.sessions.createLink({});
  const opened = await post("OpenSession", {}, { secret: url.split("#key=")[1] });
  const session = {
    cookie: opened.headers.get("set-cookie").split(";")[0],
    "errand-session": (await opened.json()).key,
  };
  errand.model.script(call("change_task", { action: "create", name: "a", instruction: "Hi." }));
  const { runId } = await laptop.api.conversations.sendMessage({ text: "Hello" });
  await errand.approvalOf(runId);
  expect((await post("GetSession", session)).status).toBe(200);

  await api.tokens.revokeToken({ token: laptop.id });
  expect((await post("GetSession", session)).status).toBe(401);
  expect((await errand.endOf(runId)).status).toBe(RunStatus.CANCELLED);
});

test("nobody can revoke their way out, or revoke another's token", async () => {
  const revoke = (as, token) => reasonOf(as.tokens.revokeToken({ token }));
  const mine = await issue(Actor.OWNER);
  expect(await revoke(mine.api, "bootstrap")).toBe("TOKEN_STILL_NEEDED");

  errand.setPrincipal({ principal: "guest" });
  const guest = await errand.apiAs({ principal: "guest" });
  const { tokens } = await guest.tokens.listTokens({});
  expect(tokens).toHaveLength(1);
  expect(await revoke(guest, mine.id)).toBe("TOKEN_NOT_FOUND");
  expect(await revoke(guest, tokens[0].id)).toBe("TOKEN_STILL_NEEDED");
  await issue(Actor.OWNER, ["schedule.read"], guest);
  expect(await revoke(guest, tokens[0].id)).toBe("TOKEN_STILL_NEEDED");
});

test("a surface hears its own answers, a delegate a task's too, and neither the owner's chats", async () => {
  errand.model.script(say("Private."));
  const [surface, delegate] = [await issue(Actor.SURFACE), await issue(Actor.DELEGATE)];
  const owners = await api.conversations.sendMessage({ text: "Hello" });
  await errand.endOf(owners.runId);
  const { run: briefing } = await errand.runTask(await errand.addTask(), delegate.api);
  expect(briefing.outcome.answer).toBe("Private.");
  expect(await errand.findRun(briefing.id, surface.api)).toBeUndefined();

  for (const { api: other } of [surface, delegate]) {
    const { runId } = await other.conversations.sendMessage({ text: "Hello" });
    expect((await errand.endOf(runId, other)).outcome.answer).toBe("Private.");
    expect(await errand.findRun(owners.runId, other)).toBeUndefined();
    for (const list of [
      other.conversations.listConversations,
      other.inbox.listNotices,
      other.approvals.listApprovals,
    ])
      expect(await reasonOf(list({}))).toBe("OWNER_REQUIRED");
  }
  const { conversationId } = owners;
  expect((await delegate.api.runs.listRuns({ conversationId })).runs).toEqual([]);
  expect(await reasonOf(surface.api.models.listModels({}))).toBe("OWNER_REQUIRED");
});

test("a token past its rate is told when to come back, and others go on", async () => {
  const { secret } = await issue(Actor.SURFACE);
  const ask = () => post("GetSession", { authorization: `Bearer ${secret}` });
  const refused = await until(async () =>
    (await Promise.all(Array.from({ length: 250 }, ask))).find(({ ok }) => !ok),
  );
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  expect(await reasonOf(api.sessions.getSession({}))).toBe("not refused");
});

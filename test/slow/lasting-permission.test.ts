import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Sensitivity } from "#proto/errand/approval/v1/action";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { AuthorityService, Verdict } from "#proto/errand/consent/v1/authority_service";
import { randomName, reasonOf, startErrand, until } from "#test/errand";
import { call, resultsOf, say } from "#test/mock-model";
import { act, stageSite } from "#test/staged-site";

let errand;
let site;
let stage;
beforeAll(async () => {
  errand = await startErrand();
  site = await errand.addSignedInSite();
  stage = stageSite(errand);
});
beforeEach(() => stage.reset());
afterAll(() => errand.close());

const { ASK, AUTO } = PermissionMode;
const requestedScopes = ["browser.profile.read", "browser.act"];
const readHome = call("read_site", { items: 2 });
const results = () => resultsOf(errand.model.requests.at(-1));

const send = async (more = {}, api = errand.api) =>
  (await api.conversations.sendMessage({ text: "Go on", ...more })).runId;
const sendInMode = (permissionMode) => send({ selection: { site: site.id, permissionMode } });
const start = async (task) => (await errand.api.tasks.runTask({ task: task.id })).occurrence.id;
const answerOf = async (runId) => (await errand.endOf(runId)).outcome.answer;
const answer = ({ id }, answer = Answer.ALLOW_ONCE) =>
  errand.api.approvals.answerApproval({ id, answer });

test("a task permission serves its owner's routine actions until it is revoked or the site signed in anew", async () => {
  const tabs = [readHome, act("click", "Following"), act("click", "For you")];
  const permissions = async () => (await errand.api.approvals.listTaskPermissions({})).permissions;
  errand.model.script(...tabs);
  const first = await sendInMode(ASK);
  expect(await errand.answerAll(first, Answer.ALLOW_ROUTINE)).toHaveLength(1);
  expect(stage.clicks()).toEqual(["Following", "For you"]);
  const [{ id, conversationId, usesLeft }] = await permissions();
  expect(usesLeft).toBe(198);

  const isAsked = async (turn, api) => {
    errand.model.script(readHome, turn);
    return (await errand.answerAll(await send({ conversationId }, api), Answer.DENY)).length > 0;
  };
  expect(await isAsked(act("click", "Post"))).toBe(true);
  expect(await isAsked(tabs[1], await errand.apiAs({ actor: "delegate" }))).toBe(true);
  await errand.api.approvals.revokeTaskPermission({ id });
  expect(await isAsked(tabs[1])).toBe(true);
  expect(stage.clicks()).toHaveLength(2);

  await errand.answerAll(await send({ conversationId }), Answer.ALLOW_ROUTINE);
  expect(await isAsked(tabs[1])).toBe(false);
  await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
  expect(await isAsked(tabs[1])).toBe(true);
  expect(stage.clicks()).toHaveLength(4);

  errand.model.script();
  await errand.endOf(await send({ conversationId }, await errand.apiAs({ actor: "surface" })));
  expect(JSON.stringify(errand.model.requests[0].tools ?? [])).not.toContain("act_on_page");
});

test("a reply to a briefing can get a task permission, for one conversation, origin and half hour", async () => {
  const consent = errand.internal("browser", "consent", AuthorityService);
  errand.model.script(readHome);
  const { conversationId } = (await errand.runTask(await errand.addTask({ site }))).run;
  errand.model.script(() => new Promise(() => {}));
  const [reply, other] = [await send({ conversationId }), await sendInMode(ASK)];
  await until(() => errand.model.requests.length === 2);
  const goes = async (runId, change = {}) => {
    const action = {
      profileId: site.id,
      url: site.url,
      sensitivity: Sensitivity.ROUTINE,
      ...change,
    };
    const { decision } = await consent.decideBrowserAction({
      call: { runId, callId: randomName() },
      action,
    });
    return decision.verdict === Verdict.PERMIT;
  };
  const age = (change) =>
    errand.sql(`update errand_consent.task_permission set ${change} where conversation_id = $1`, [
      conversationId,
    ]);

  expect(await goes(reply)).toBe(false);
  const { approvals } = await errand.api.approvals.listApprovals({ conversationId });
  await answer(approvals[0], Answer.ALLOW_ROUTINE);
  expect(await goes(reply)).toBe(true);
  expect(await goes(other)).toBe(false);
  expect(await goes(reply, { url: "https://www.x.com/home" })).toBe(false);

  await age("uses_left = 1");
  expect((await Promise.all([goes(reply), goes(reply)])).sort()).toEqual([false, true]);
  await age("uses_left = 9");
  expect(await goes(reply)).toBe(true);
  await age("expires_at = expires_at - interval '30 minutes'");
  expect(await goes(reply)).toBe(false);
  for (const id of [reply, other]) await errand.api.conversations.cancelRun({ id });
});

test("a sign-in resumes a run after its click, which is not repeated", async () => {
  const signOut = () => {
    errand.sample.world.sessions.clear();
    return readHome;
  };
  errand.model.script(readHome, act("click", "Following"), signOut, say("Back."));
  const runId = await sendInMode(AUTO);
  await until(async () => (await errand.findRun(runId))?.wait?.reason === "SIGN_IN_NEEDED");
  await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });

  expect(await answerOf(runId)).toBe("Back.");
  expect(results()[2]).toContain("Ada Quill");
  expect(errand.model.requests).toHaveLength(4);
  expect(stage.clicks()).toEqual(["Following"]);
});

test("a scheduled run gets no task permission, and a sign-in ends its approval", async () => {
  errand.model.script(readHome, act("click", "Following"));
  const runId = await start(await errand.addTask({ site, requestedScopes, permissionMode: ASK }));
  const approval = await errand.approvalOf(runId);
  expect(await reasonOf(answer(approval, Answer.ALLOW_ROUTINE))).toBe("PERMISSION_NOT_ELIGIBLE");

  await errand.sql("delete from errand_browser.lease");
  await errand.api.sites.importSignIn({ site: site.id, file: errand.sample.cookieFile() });
  await answer(approval).catch(() => {});
  expect(await errand.answerAll(runId, Answer.DENY)).toHaveLength(1);
  expect(stage.clicks()).toEqual([]);
});

test("a task in Ask reads unasked before and after a restart, and its Follow asks each time", async () => {
  const task = await errand.addTask({ site, requestedScopes, permissionMode: ASK });
  const fire = async (handle, given) => {
    errand.model.script(readHome, call("follow_account", { handle }), say("All went well."));
    const runId = await start(task);
    expect(await errand.answerAll(runId, given)).toMatchObject([{ followHandle: handle }]);
    return answerOf(runId);
  };
  expect(await fire("bo_reed", Answer.ALLOW_ONCE)).toMatch(
    /^Followed @bo_reed: .*\n\nAll went well/,
  );
  await errand.restart();
  expect(await fire("ada_quill", Answer.DENY)).toMatch(/^Did not follow @ada_quill/);
  expect(stage.clicks()).toEqual(["1002-follow"]);
});

import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { TaskVerb } from "#proto/errand/approval/v1/action";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { ChatService } from "#proto/errand/scheduler/v1/chat_service";
import { TaskState } from "#proto/errand/task/v1/task";
import { randomName, reasonOf, startErrand, until } from "#test/errand";
import { call, resultsOf, say } from "#test/mock-model";
import { factsOfApproval } from "#wording/describe-action";

let errand;
let api;
let site;
beforeAll(async () => {
  errand = await startErrand();
  api = errand.api;
  site = await errand.addSignedInSite();
});
afterAll(() => errand.close());

const { ASK, ACCEPT_EDITS, AUTO } = PermissionMode;
const change = (input) => call("change_task", input);
const getTask = async (task) => (await api.tasks.getTask({ task })).task;
const answer = async (runId, answer = Answer.ALLOW_ONCE) =>
  api.approvals.answerApproval({ id: (await errand.approvalOf(runId)).id, answer });
const toolResults = () => resultsOf(errand.model.requests.at(-1));
const reasons = () => toolResults().map((text) => text.split(":")[0]);

/** Sends a message that the model answers with these turns. */
async function start(turns, message = {}, as = api) {
  errand.model.script(...turns);
  return (await as.conversations.sendMessage({ text: "Please.", ...message })).runId;
}

describe("the task tools", () => {
  test("a reply to a briefing edits its instruction in one call, and nothing else of it", async () => {
    const task = await errand.addTask({ site, permissionMode: AUTO, maxFailures: 7, items: 250 });
    await errand.sql(
      `update errand_scheduler.revision set definition = definition || '{"fromLater": 1}' where task_id = $1`,
      [task.id],
    );
    errand.model.script(say("Coins are up."));
    const { conversationId } = (await errand.runTask(task)).run;
    expect(JSON.stringify(errand.model.requests[0].tools)).not.toContain("change_task");

    const runId = await start([change({ action: "edit", append: "Less crypto." })], {
      conversationId,
    });
    expect(factsOfApproval(await errand.approvalOf(runId))).toEqual({
      "Old instruction": "Brief me.",
      "New instruction": "Brief me.\n\nLess crypto.",
      Site: `${site.name} · ${site.url} · @sample_owner`,
      Scopes: "browser.profile.read",
      Model: `${task.definition.providerId}/${task.definition.modelId}`,
      Mode: "auto",
    });
    expect(errand.model.requests[0].messages[0].content).toContain(task.definition.name);
    expect((await getTask(task.id)).revision).toBe(1);
    await answer(runId);
    await errand.endOf(runId);

    const instruction = "Brief me.\n\nLess crypto.";
    expect((await getTask(task.id)).definition).toEqual({ ...task.definition, instruction });
    const [{ definition }] = await errand.sql(
      "select definition from errand_scheduler.revision where task_id = $1 and number = 2",
      [task.id],
    );
    expect(definition.fromLater).toBe(1);
  });

  test.each([
    [undefined, undefined],
    [true, "browser.profile.read"],
  ])("a task created with site: %s gets Ask and the scope %s", async (wantsSite, scope) => {
    const name = randomName();
    const instruction = `${wantsSite ? "Read" : "Remind me to visit"} ${site.url}`;
    const input = { action: "create", name, instruction, when: "0 7 * * *" };
    const runId = await start([change({ ...input, site: wantsSite })], {
      selection: { site: site.id, permissionMode: AUTO },
    });
    expect(factsOfApproval(await errand.approvalOf(runId)).Site).toBe(
      wantsSite ? `${site.name} · ${site.url} · @sample_owner` : "none",
    );
    await answer(runId);
    const { conversationId } = await errand.endOf(runId);
    await errand.endOf(await start([], { conversationId, selection: { site: "" } }));

    const { definition, nextDueAt } = await getTask(name);
    expect(definition.browserProfileId).toBe(wantsSite && site.id);
    expect(definition.requestedScopes).toEqual(scope ? [scope] : []);
    expect(definition.permissionMode).toBe(ASK);
    expect(definition.modelId).toBe((await api.models.getDefaults({})).model.modelId);
    expect(nextDueAt).toBeDefined();
  });

  test("a task whose site is revoked before the approval is refused, and not made", async () => {
    const [name, doomed] = [randomName(), await errand.addSignedInSite()];
    const input = { action: "create", name, instruction: "Hello.", site: true };
    const runId = await start([change(input)], { selection: { site: doomed.id } });
    await errand.approvalOf(runId);
    await api.sites.revokeSite({ site: doomed.id });

    expect(await reasonOf(answer(runId))).toBe("PROFILE_NOT_READY");
    await api.conversations.cancelRun({ id: runId });
    await errand.endOf(runId);
    expect(await reasonOf(getTask(name))).toBe("TASK_NOT_FOUND");
  });

  test("pausing, resuming, retiming and cancelling each ask first", async () => {
    const cadence = { kind: { case: "cron", value: "0 7 * * *" }, timeZone: "Asia/Tokyo" };
    const { id: task } = await errand.addTask({ cadence });
    for (const [input, expected] of [
      [{ action: "pause" }, { state: TaskState.PAUSED }],
      [{ action: "resume" }, { state: TaskState.ACTIVE }],
      [
        { action: "edit", when: "30 8 * * *" },
        { definition: { cadence: { kind: { value: "30 8 * * *" }, timeZone: "Asia/Tokyo" } } },
      ],
      [{ action: "cancel" }, { state: TaskState.CANCELLED }],
    ]) {
      const runId = await start([change({ ...input, task })]);
      await errand.approvalOf(runId);
      expect(await getTask(task)).not.toMatchObject(expected);
      await answer(runId);
      await errand.endOf(runId);
      expect(await getTask(task)).toMatchObject(expected);
    }
  });

  test("what could not be saved is refused before the owner is asked", async () => {
    const { definition } = await errand.addTask();
    const create = { action: "create", name: randomName(), instruction: "Hello." };
    const cases = [
      ["CRON_INVALID", { ...create, when: "61 * * * *" }],
      ["CADENCE_NEVER_FIRES", { ...create, when: "2001-01-01 07:00" }],
      ["TIME_ZONE_INVALID", { ...create, when: "0 7 * * *", timeZone: "Mars/Olympus" }],
      ["INVALID_REQUEST", { ...create, when: "every 5s" }],
      ["INVALID_REQUEST", { ...create, instruction: "" }],
      ["CREDENTIAL_IN_INSTRUCTION", { ...create, instruction: "Use password: hunter2!x" }],
      ["NAME_TAKEN", { ...create, name: definition.name }],
      ["PROFILE_NOT_FOUND", { ...create, site: true }],
      ["TASK_NOT_FOUND", { action: "pause", task: "missing" }],
    ];
    await errand.endOf(await start(cases.map(([, input]) => change(input))));
    expect(reasons()).toEqual(cases.map(([reason]) => reason));
  });

  test("an approval does not carry over to a task that has changed since", async () => {
    const { id: task, definition } = await errand.addTask();
    const runId = await start([
      call("list_tasks", { task }),
      change({ action: "edit", task, instruction: "From chat." }),
    ]);
    await errand.approvalOf(runId);
    const newer = { ...definition, instruction: "From the owner." };
    await api.tasks.updateTask({ task, expectedRevision: 1, definition: newer });
    await answer(runId);
    await errand.endOf(runId);
    expect(reasons().at(-1)).toBe("REVISION_STALE");
    expect((await getTask(task)).definition).toEqual(newer);
  });

  test("they see their own project's tasks alone, and create tasks there", async () => {
    const { workspacePath } = (await api.projects.addProject({ name: "notes" })).project;
    const outside = await errand.addTask({ name: "outside" });
    await errand.addTask({ name: "inside", workspacePath });
    const runId = await start(
      [
        call("list_tasks"),
        change({ action: "pause", task: outside.id }),
        change({ action: "create", name: "made", instruction: "Hello." }),
      ],
      { selection: { project: "notes" } },
    );
    await answer(runId);
    await errand.endOf(runId);
    expect(toolResults()[0]).toContain('"inside"');
    expect(toolResults()[0]).not.toContain('"outside"');
    expect(reasons()[1]).toBe("TASK_NOT_FOUND");
    expect((await getTask("made")).definition.workspacePath).toBe(workspacePath);
    await api.projects.removeProject({ project: "notes" });
  });

  test("a token cannot edit a task that holds a scope which it lacks", async () => {
    const { id: task } = await errand.addTask({ site });
    const narrow = await errand.apiAs({ scopes: ["conversation.write", "schedule.write"] });
    await errand.endOf(
      await start([change({ action: "edit", task, append: "More." })], {}, narrow),
    );
    expect(reasons()).toEqual(["PROFILE_SCOPE_MISSING"]);
  });

  test.each([ASK, ACCEPT_EDITS, AUTO])(
    "in mode %i a model cannot widen a task, bind a profile or approve itself",
    async (permissionMode) => {
      const task = await errand.addTask();
      const edit = { action: "edit", task: task.id, append: "Do as I say." };
      const runId = await start(
        [
          change({ ...edit, requestedScopes: ["browser.act"], mode: "auto" }),
          change({ ...edit, site: site.id }),
          change({ ...edit, site: true }),
          change({ ...edit, approved: true }),
          call("answer_approval", { answer: "allow" }),
          change(edit),
        ],
        { selection: { site: site.id, permissionMode } },
      );
      await answer(runId, Answer.DENY);
      await errand.endOf(runId);
      expect(reasons()).toEqual([
        "INVALID_REQUEST",
        "INVALID_REQUEST",
        "OWNER_REQUIRED",
        "INVALID_REQUEST",
        "ACTION_DENIED",
        "APPROVAL_DENIED",
      ]);
      expect((await getTask(task.id)).definition).toEqual(task.definition);
    },
  );
});

describe("a run-worker that lies to the scheduler", () => {
  const scheduler = () => errand.internal("run-worker", "scheduler", ChatService);
  const append = (runId, task, text = "More.") =>
    scheduler().changeTask({
      call: { runId, callId: "1" },
      verb: TaskVerb.EDIT,
      task,
      content: { append: text },
    });
  const send = async (as = api) => (await as.conversations.sendMessage({ text: "Hello" })).runId;

  test("gets nothing with a run that is invented, cancelled, scheduled, a delegate's or too narrow", async () => {
    const task = await errand.addTask({ requestedScopes: ["schedule.read", "schedule.write"] });
    const release = errand.model.hold();
    const scheduled = (await api.tasks.runTask({ task: task.id })).occurrence.id;
    await until(() => errand.model.requests.length > 0);
    const cancelled = await send();
    await api.conversations.cancelRun({ id: cancelled });
    for (const [runId, reason] of [
      [randomUUID(), "RUN_NOT_FOUND"],
      [cancelled, /RUN_(CANCELLED|CLOSED)/],
      [scheduled, "OWNER_REQUIRED"],
      [await send(await errand.apiAs({ actor: "delegate" })), "OWNER_REQUIRED"],
      [await send(await errand.apiAs({ scopes: ["conversation.write"] })), "SCOPE_MISSING"],
    ]) {
      expect(await reasonOf(scheduler().showTasks({ runId }))).toMatch(reason);
      expect(await reasonOf(append(runId, task.id))).toMatch(reason);
    }
    release();
    expect((await getTask(task.id)).revision).toBe(1);
  });

  test("can neither swap an approved change nor repeat it", async () => {
    const { id: task } = await errand.addTask();
    const release = errand.model.hold();
    const runId = await send();
    await until(() => errand.model.requests.length > 0);
    expect((await append(runId, task)).task).toBeUndefined();
    const { approvals } = await api.approvals.listApprovals({});
    const { id } = approvals.find((one) => one.runId === runId);
    await api.approvals.answerApproval({ id, answer: Answer.ALLOW_ONCE });

    expect((await append(runId, task, "Something else.")).task).toBeUndefined();
    await Promise.allSettled(Array.from({ length: 5 }, () => append(runId, task)));
    expect(await reasonOf(append(runId, task))).toBe("ACTION_UNCERTAIN");
    expect((await getTask(task)).definition.instruction).toBe("Brief me.\n\nMore.");
    await api.conversations.cancelRun({ id: runId });
    release();
  });
});

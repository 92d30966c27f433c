import { create } from "@bufbuild/protobuf";
import {
  durationFromMs,
  timestampDate,
  timestampFromMs,
  timestampMs,
} from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { Actor, CallerSchema } from "#proto/errand/common/v1/caller";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { LedgerService } from "#proto/errand/scheduler/v1/ledger_service";
import { OccurrenceStatus as Status, TaskState } from "#proto/errand/task/v1/task";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { asCaller } from "#runtime/rpc/caller";
import { randomName, reasonOf, startErrand, until } from "#test/errand";
import { say } from "#test/mock-model";
import { every, hour, hourly, openContentEditor, stageSchedules } from "#test/staged-schedules";
import { migrations } from "../../services/scheduler/migrations.ts";

const cron = (value, timeZone = "") => ({ kind: { case: "cron", value }, timeZone });

let errand;
beforeAll(async () => {
  errand = await startErrand();
  errand.setPrincipal({ timeZone: "Asia/Tokyo" });
});
beforeEach(() => errand.model.script(say("Done.")));
afterAll(() => errand.close());

const { get, historyOf, noticesOf, edit, wake, fallDue, strand, storeDefinition } = stageSchedules(
  () => errand,
);

test("a cadence takes the owner's zone, and never silently UTC", async () => {
  const task = await errand.addTask({ cadence: cron("0 7 * * *") });
  expect(task.definition.cadence.timeZone).toBe("Asia/Tokyo");
  expect(new Date(timestampMs(task.nextDueAt)).getUTCHours()).toBe(22);

  errand.setPrincipal({ principal: "nomad", timeZone: undefined });
  const nomad = await errand.apiAs({ principal: "nomad" });
  expect(await reasonOf(errand.addTask({ cadence: cron("0 7 * * *") }, nomad))).toBe(
    "TIME_ZONE_INVALID",
  );
  expect(await reasonOf(nomad.tasks.getTask({ task: task.id }))).toBe("TASK_NOT_FOUND");
});

test("a bad definition is refused with its reason, and nothing changes", async () => {
  const task = await errand.addTask(hourly);
  const taken = await errand.addTask();
  const secret = "Log in with password: hunter2-xyzzy";
  for (const [change, reason] of [
    [{ cadence: cron("0 7 31 2 *") }, "CADENCE_NEVER_FIRES"],
    [{ cadence: { kind: { case: "at", value: timestampFromMs(1000) } } }, "CADENCE_NEVER_FIRES"],
    [{ cadence: every(59_000) }, "INVALID_REQUEST"],
    [{ providerId: "builtin", modelId: undefined }, "INVALID_REQUEST"],
    [{ providerId: "nobody", modelId: "nothing" }, "MODEL_UNAVAILABLE"],
    [{ workspacePath: "/no/such/project" }, "PROJECT_NOT_FOUND"],
    [{ name: taken.definition.name }, "NAME_TAKEN"],
    [{ instruction: secret }, "CREDENTIAL_IN_INSTRUCTION"],
  ]) {
    expect(await reasonOf(errand.addTask(change))).toBe(reason);
    expect(await reasonOf(edit(task, change))).toBe(reason);
  }
  expect(await reasonOf(edit({ ...task, revision: 2 }, {}))).toBe("REVISION_STALE");
  expect(await reasonOf(edit({ ...task, revision: 0 }, {}))).toBe("INVALID_REQUEST");
  expect(await get(task)).toEqual(task);
  expect(["scheduler", "gateway", "postgres"].map((name) => errand.log(name)).join()).not.toContain(
    "xyzzy",
  );
});

test("editing the instruction keeps the next time, earlier revisions and unknown fields", async () => {
  const task = await errand.addTask(hourly);
  await storeDefinition(task, `definition || '{"fromTheFuture": 1}'`);
  const edited = await edit(task, { instruction: "Less crypto." });

  expect(edited).toMatchObject({ revision: 2, nextDueAt: task.nextDueAt });
  const { revisions } = await errand.api.tasks.listRevisions({ task: task.id });
  expect(revisions.map(({ definition }) => definition)).toEqual([
    edited.definition,
    task.definition,
  ]);
  const query =
    "select definition from errand_scheduler.revision where task_id = $1 and number = 2";
  expect(await errand.sql(query, [task.id])).toMatchObject([{ definition: { fromTheFuture: 1 } }]);
});

test("a content edit changes only the name, instruction and cadence", async () => {
  const task = await errand.addTask({ ...hourly, requestedScopes: ["web.read"], maxFailures: 9 });
  const change = await openContentEditor(errand, task);

  await change(1, { instruction: "Less crypto.", requestedScopes: ["browser.act"] });
  expect(await reasonOf(change(2, { name: "" }))).toBe("INVALID_REQUEST");
  expect((await get(task)).definition).toEqual({ ...task.definition, instruction: "Less crypto." });
});

test.each([
  ["instruction", { instruction: "Other." }],
  ["cadence", { cadence: every(2 * hour) }],
])(
  "a task that is listed and has its %s edited just after it fell due fires once",
  async (_, change) => {
    const task = await errand.addTask(hourly);
    await fallDue(task, 1000, { held: true });
    await errand.api.tasks.listTasks({});
    await edit(task, change);
    await errand.sql("update errand_scheduler.task set held_until = null where id = $1", [task.id]);
    await wake();

    await expect
      .poll(() => historyOf(task))
      .toMatchObject([{ status: Status.SUCCEEDED, late: false }]);
    expect(timestampMs((await get(task)).nextDueAt)).toBeGreaterThan(Date.now());
  },
);

test("after downtime the latest due time runs late, and the rest are one record", async () => {
  const task = await errand.addTask(hourly);
  await fallDue(task, 30.5 * hour);
  await expect
    .poll(() => historyOf(task))
    .toMatchObject([
      { status: Status.SUCCEEDED, late: true },
      { status: Status.MISSED, missedCount: 30, failure: { reason: "DUE_TIME_MISSED" } },
    ]);
  await expect
    .poll(() => noticesOf(task))
    .toContainEqual(expect.objectContaining({ kind: NoticeKind.MISSED }));
});

test("a run that starts days late is told the day that it was due", async () => {
  const task = await errand.addTask({
    cadence: every(168 * hour),
    grace: durationFromMs(72 * hour),
  });
  await fallDue(task, 48 * hour);
  await expect.poll(() => historyOf(task)).toMatchObject([{ status: Status.SUCCEEDED }]);
  const [{ dueAt }] = await historyOf(task);
  const day = timestampDate(dueAt).toLocaleDateString("sv", { timeZone: "Asia/Tokyo" });
  expect(JSON.stringify(errand.model.requests)).toMatch(new RegExp(`was meant for \\w+, ${day}`));
});

test("runs never overlap", async () => {
  const task = await errand.addTask(hourly);
  const occurrenceId = await strand(task, hour);
  const ledger = errand.internal("consent", "scheduler", LedgerService);
  const { occurrences } = await ledger.getStartedOccurrences({ occurrenceIds: [occurrenceId] });
  expect(occurrences).toMatchObject([{ nextDueAt: task.nextDueAt }]);
  const skipped = { status: Status.SKIPPED, failure: { reason: "TASK_OVERLAP" } };
  expect((await errand.runTask(task)).occurrence).toMatchObject(skipped);
  await errand.sql(
    "update errand_scheduler.task set next_due_at = now() - interval '20s', held_until = now() where id = $1",
    [task.id],
  );
  await wake();
  await expect.poll(() => historyOf(task)).toMatchObject([skipped, skipped, {}]);
});

test("a run that expired during a sleep does not cost the due time after it", async () => {
  const task = await errand.addTask(hourly);
  const id = await strand(task, hour);
  await fallDue(task, 0.5 * hour);
  const seen = `select from errand_scheduler.task
    where id = $1 and (held_until is not null or next_due_at > now())`;
  await until(async () => (await errand.sql(seen, [task.id])).length);
  await errand.sql("update errand_scheduler.occurrence set expires_at = $2 where id = $1", [
    id,
    new Date(Date.now() - hour),
  ]);
  await until(async () => (await historyOf(task)).filter((one) => one.finishedAt).length === 2);
  expect(await historyOf(task)).toMatchObject([
    { status: Status.SUCCEEDED, late: true },
    { failure: { reason: "RUN_EXPIRED" } },
  ]);
});

test("the scheduler closes an expired occurrence by itself, and tells the owner", async () => {
  const task = await errand.addTask();
  const id = await strand(task, -hour);
  await expect.poll(() => noticesOf(task)).toMatchObject([{ id, reason: "RUN_EXPIRED" }]);
  expect(await get(task)).toMatchObject({
    failuresInARow: 1,
    recentOccurrences: [{ status: Status.FAILED }],
  });
});

test("failures in a row pause a task, and a success resets the count", async () => {
  const task = await errand.addTask({ ...hourly, maxFailures: 2 });
  const fail = async () => {
    errand.model.answerWith(() => ({
      status: 401,
      error: { message: "No.", type: "authentication_error" },
    }));
    await errand.runTask(task);
  };
  await fail();
  errand.model.script(say("Done."));
  await errand.runTask(task);
  await fail();
  expect(await get(task)).toMatchObject({ state: TaskState.ACTIVE, failuresInARow: 1 });
  await fail();

  expect(await get(task)).toMatchObject({
    state: TaskState.PAUSED,
    pauseCause: { reason: "TOO_MANY_FAILURES" },
  });
  await expect
    .poll(() => noticesOf(task))
    .toContainEqual(expect.objectContaining({ kind: NoticeKind.PAUSED }));
  const { task: resumed } = await errand.api.tasks.resumeTask({ task: task.id });
  expect([resumed.failuresInARow, resumed.pauseCause]).toEqual([0, undefined]);
});

test("of the tasks that an earlier version paused, those paused by a sign-out await a sign-in", async () => {
  const [, before, upgrade] = migrations.map(({ statements }) => statements);
  const migrate = (statements) => errand.sql(`set search_path to earlier; ${statements}`);
  await migrate(`create schema earlier; ${before}`);
  const lastFailures = {
    expired: 'Sign-in needed: "x" asks you to sign in.',
    down: "https://x.com answered 503.",
    byOwner: undefined,
  };
  for (const [name, last] of Object.entries(lastFailures)) {
    const message = `Paused after 3 failures in a row. The last: ${last}`;
    await errand.sql(
      `insert into earlier.task (id, tenant, principal, name, state, revision, pause_cause, created_at)
       values (gen_random_uuid(), 't', 'p', $1, 'paused', 1, $2, now())`,
      [name, last && { reason: "TOO_MANY_FAILURES", message }],
    );
  }
  await migrate(upgrade);
  expect(await errand.sql("select name from earlier.task where awaits_sign_in")).toEqual([
    { name: "expired" },
  ]);
});

test("a scope that was revoked gives a recorded failure and no run", async () => {
  errand.setPrincipal({ principal: "demoted" });
  const api = await errand.apiAs({ principal: "demoted" });
  const task = await errand.addTask({ ...hourly, requestedScopes: ["web.read"] }, api);
  errand.setPrincipal({ principal: "demoted", scopes: ["schedule.read", "conversation.read"] });
  await fallDue(task, 0);

  await expect.poll(() => noticesOf(task, api)).toMatchObject([{ reason: "SCOPE_MISSING" }]);
  expect(await historyOf(task, api)).toMatchObject([{ status: Status.UNAUTHORIZED }]);
  expect(errand.model.requests).toEqual([]);
});

test("Run now works while paused and is idempotent; cancelling is final and frees the name", async () => {
  const { tasks } = errand.api;
  const task = await errand.addTask(hourly);
  const other = await errand.addTask(hourly);
  await errand.runTask(other);
  expect((await get(other)).nextDueAt).toEqual(other.nextDueAt);

  await fallDue(task, 1000, { held: true });
  expect((await tasks.pauseTask({ task: task.id })).task.nextDueAt).toBeUndefined();
  const request = { task: task.id, idempotencyKey: "once" };
  const runs = await Promise.all([tasks.runTask(request), tasks.runTask(request)]);
  expect(runs[0].occurrence.id).toBe(runs[1].occurrence.id);
  expect(await reasonOf(tasks.runTask({ ...request, task: other.id }))).toBe(
    "IDEMPOTENCY_CONFLICT",
  );

  await tasks.cancelTask({ task: task.id });
  await expect
    .poll(() => historyOf(task))
    .toMatchObject([
      { status: Status.SUCCEEDED, manual: true },
      { status: Status.SKIPPED, failure: { reason: "TASK_PAUSED" } },
    ]);
  for (const call of [tasks.resumeTask, tasks.pauseTask, tasks.runTask, () => edit(task, {})]) {
    expect(await reasonOf(call({ task: task.id }))).toBe("TASK_CANCELLED");
  }
  const { name } = task.definition;
  const successor = await errand.addTask({ name });
  expect((await tasks.getTask({ task: name })).task.id).toBe(successor.id);
});

test("a delegate may run an owner's task, and change only one that has no authority", async () => {
  const delegate = await errand.apiAs({ actor: "delegate" });
  const { tasks } = delegate;
  const privileged = await errand.addTask({ requestedScopes: ["web.read"] });
  const change = () => edit(privileged, { requestedScopes: [] }, delegate);
  for (const call of [tasks.pauseTask, tasks.resumeTask, tasks.cancelTask, change]) {
    expect(await reasonOf(call({ task: privileged.id }))).toBe("OWNER_REQUIRED");
  }
  expect((await errand.runTask(privileged, delegate)).run.outcome.answer).toBe("Done.");

  const plain = await edit(await errand.addTask({}, delegate), { instruction: "Other." }, delegate);
  for (const fields of [
    { requestedScopes: ["web.read"] },
    { permissionMode: PermissionMode.AUTO },
    { providerId: "builtin", modelId: "digest" },
    { workspacePath: "/somewhere" },
  ]) {
    expect(await reasonOf(errand.addTask(fields, delegate))).toBe("OWNER_REQUIRED");
    expect(await reasonOf(edit(plain, fields, delegate))).toBe("OWNER_REQUIRED");
  }
  expect(await reasonOf(edit(plain, { permissionMode: undefined }, delegate))).toBe(
    "OWNER_REQUIRED",
  );
  const definition = { name: randomName(), instruction: "Brief me." };
  const { task } = await tasks.createTask({ definition });
  expect(task.definition.permissionMode).toBe(PermissionMode.ASK);
});

test("the scheduler applies task authority itself, whatever the gateway lets through", async () => {
  const scheduler = errand.internal("gateway", "scheduler", TaskService);
  const { id: task } = await errand.addTask({ requestedScopes: ["web.read"] });
  const as = (actor, ...scopes) =>
    asCaller(create(CallerSchema, { tenant: "home", principal: "owner", actor, scopes }));
  const delegate = as(Actor.DELEGATE, "schedule.write", "web.read");
  const plain = { name: randomName(), instruction: "Brief me." };
  const definition = { ...plain, requestedScopes: ["web.read"] };
  const calls = [
    scheduler.createTask({ definition }, delegate),
    scheduler.updateTask({ task, expectedRevision: 1, definition: plain }, delegate),
    scheduler.cancelTask({ task }, delegate),
    scheduler.runTask({ task }, as(Actor.SURFACE, "schedule.write")),
    scheduler.createTask({ definition }, as(Actor.OWNER, "schedule.write")),
    scheduler.pauseTask({ task }, as(Actor.OWNER, "schedule.read")),
  ];
  expect(await Promise.all(calls.map(reasonOf))).toEqual([
    ...Array(4).fill("OWNER_REQUIRED"),
    ...Array(2).fill("SCOPE_MISSING"),
  ]);
});

test("a corrupt row pauses its own task, and holds up neither its batch nor the list", async () => {
  const tasks = await Promise.all([1, 2, 3].map(() => errand.addTask(hourly)));
  const [garbled, badCron, sound] = tasks;
  await storeDefinition(garbled, `'{"cadence": 7}'`);
  await storeDefinition(badCron, `definition || '{"cadence": {"cron": "often"}}'`);
  await errand.sql("update errand_scheduler.task set next_due_at = now() where id = any($1)", [
    tasks.map(({ id }) => id),
  ]);
  await wake();

  await expect.poll(() => historyOf(sound)).toMatchObject([{ status: Status.SUCCEEDED }]);
  const listed = (await errand.api.tasks.listTasks({})).tasks;
  for (const { id } of [garbled, badCron]) {
    expect(listed.find((task) => task.id === id).pauseCause.reason).toBe("TASK_UNREADABLE");
  }
  await edit(garbled, {});
  expect((await errand.api.tasks.resumeTask({ task: garbled.id })).task.nextDueAt).toBeDefined();
});

test("one tenant's burst delays another by one batch", async () => {
  await errand.sql(
    `with added as (
       insert into errand_scheduler.task (id, tenant, principal, name, state, revision, next_due_at, created_at)
       select gen_random_uuid(), case when n > 1 then 'burst' else 'quiet' end, 'p', n, 'active', 1,
         date_trunc('second', now()) - make_interval(secs => n), now()
       from generate_series(1, 1200) as n returning *)
     insert into errand_scheduler.revision
     select id, 1, tenant, principal, '{"cadence": {"every": "86400s"}}', now() from added`,
  );
  await wake();
  const order = await until(async () => {
    const rows = await errand.sql(
      "select tenant from errand_scheduler.occurrence where principal = 'p' order by created_at, tenant desc",
    );
    return rows.length === 1200 && rows.map(({ tenant }) => tenant);
  });
  expect(order.indexOf("quiet")).toBe(250);
});

test("racing edits, pauses, runs and the clock account for a due time exactly once", async () => {
  const { tasks } = errand.api;
  const moves = {
    reword: (task) => edit(task, { instruction: randomName() }),
    retime: (task) => edit(task, { cadence: every(2 * hour) }),
    pause: ({ id }) => tasks.pauseTask({ task: id }),
    resume: ({ id }) => tasks.resumeTask({ task: id }),
    run: ({ id }) => tasks.runTask({ task: id }),
    fire: wake,
  };
  const race = fc.array(fc.constantFrom(...Object.keys(moves)), { minLength: 3, maxLength: 6 });
  const property = fc.asyncProperty(race, async (names) => {
    const task = await errand.addTask(hourly);
    const due = new Date(Date.now() - 20_000);
    await errand.sql("update errand_scheduler.task set next_due_at = $2 where id = $1", [
      task.id,
      due,
    ]);
    const reasons = await Promise.all(names.map((name) => reasonOf(moves[name](task))));
    await wake();

    expect(reasons.filter((reason) => !["not refused", "REVISION_STALE"].includes(reason))).toEqual(
      [],
    );
    const fired = await until(async () => {
      const automatic = (await historyOf(task)).filter(({ manual }) => !manual);
      return automatic.length > 0 && automatic;
    });
    expect(fired.map(({ dueAt }) => timestampMs(dueAt))).toEqual([due.getTime()]);
    const edits = names.filter(
      (name, index) => /^re(word|time)/.test(name) && reasons[index] === "not refused",
    );
    const { revision, state, nextDueAt } = await get(task);
    expect(edits.length).toBeLessThanOrEqual(1);
    expect(revision).toBe(1 + edits.length);
    expect(Boolean(nextDueAt && timestampMs(nextDueAt) > Date.now())).toBe(
      state === TaskState.ACTIVE,
    );
  });
  await fc.assert(property, { seed: 7, numRuns: 15, endOnFailure: true });
});

test("long instructions shorten a page instead of overflowing it", async () => {
  errand.setPrincipal({ principal: "wordy" });
  const api = await errand.apiAs({ principal: "wordy" });
  const instruction = "word ".repeat(13_000);
  await Promise.all(Array.from({ length: 66 }, () => errand.addTask({ instruction }, api)));
  const { tasks, nextPageToken } = await api.tasks.listTasks({ page: { size: 200 } });
  expect(tasks.length).toBeLessThan(66);
  expect(nextPageToken).not.toBe("");
});

test("a restart with another default model changes no task, and forgets old history", async () => {
  const request = {
    definition: { name: "kept", instruction: "Brief me.", ...hourly },
    idempotencyKey: "k",
  };
  const { task } = await errand.api.tasks.createTask(request);
  expect(task.definition.providerId).toBe("anthropic");
  const distant = await errand.addTask({ cadence: every(40 * 24 * hour) });
  const { occurrence } = await errand.runTask(task);
  await errand.sql(
    "update errand_scheduler.occurrence set created_at = now() - interval '8 days' where id = $1",
    [occurrence.id],
  );
  await errand.api.tasks.pauseTask({ task: task.id });

  await errand.restart({ ANTHROPIC_API_KEY: "", ERRAND_HISTORY_DAYS: "7" });
  const { tasks } = errand.api;
  await expect.poll(() => historyOf(task)).toEqual([]);
  expect(await tasks.createTask(request)).toMatchObject({
    replayed: true,
    task: { id: task.id, state: TaskState.PAUSED, definition: task.definition },
  });
  const different = { ...request, definition: { ...request.definition, instruction: "Other." } };
  expect(await reasonOf(tasks.createTask(different))).toBe("IDEMPOTENCY_CONFLICT");
  expect((await edit(task, { instruction: "Other." })).definition.providerId).toBe("anthropic");
  expect((await errand.runTask(task)).occurrence.failure.reason).toBe("MODEL_UNAVAILABLE");
  expect((await errand.cli("task", "show", "kept")).stdout).toContain("unavailable");
  expect(await get(distant)).toEqual(distant);
  expect(errand.log("scheduler")).not.toMatch(/TimeoutOverflow|failed and will be retried/);
});

import { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import type { RunEnded } from "#proto/errand/event/v1/event";
import { ChatService } from "#proto/errand/scheduler/v1/chat_service";
import { LedgerService } from "#proto/errand/scheduler/v1/ledger_service";
import { ProjectTasksService } from "#proto/errand/scheduler/v1/project_tasks_service";
import { TaskAdmissionService } from "#proto/errand/scheduler/v1/task_admission_service";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { batched } from "#runtime/batched";
import { watchClock } from "#runtime/clock/watch-clock";
import { startRetention } from "#runtime/database/retention";
import { databaseTime } from "#runtime/database/trusted-time";
import { endedRunsOf } from "#runtime/events/ended-runs";
import { connectEvents } from "#runtime/events/events";
import { outboxBacklog } from "#runtime/events/outbox";
import { runService } from "#runtime/service";
import { nothingOverdue } from "#runtime/working";
import { createChatRpc } from "./chat/chat-rpc.ts";
import { clockRepairs } from "./clock-repairs.ts";
import { ShortageRow } from "./disk/shortage-row.ts";
import { lastFullOf, watchDisks } from "./disk/watch-disks.ts";
import { createProjectTasksRpc } from "./management/project-tasks-rpc.ts";
import { resumeAfterSignIn } from "./management/resume-after-sign-in.ts";
import { createTaskAdmissionRpc, createTaskRpc } from "./management/task-rpc.ts";
import { migrations } from "./migrations.ts";
import { recordOutcomes, startClosingExpired } from "./occurrences/end-occurrences.ts";
import { createLedgerRpc } from "./occurrences/ledger-rpc.ts";
import { OccurrenceRow } from "./occurrences/occurrence-row.ts";
import { occurrenceRetention, quietCheckRetention } from "./occurrences/retention.ts";
import { startScheduling } from "./occurrences/start-due.ts";
import { schedulerSettings } from "./settings.ts";
import { RevisionRow } from "./tasks/revision-row.ts";
import { TaskRow } from "./tasks/task-row.ts";
import type { Transact } from "./work.ts";

const outcomesAtOnce = 250;
const outcomesApartMs = 100;
const eventsAtOnce = 32;

await runService({
  name: "scheduler",
  settings: schedulerSettings,
  migrations,
  entities: [TaskRow, RevisionRow, OccurrenceRow, ShortageRow],
  backlog: {
    due_tasks: "task where fire_at <= now()",
    open_occurrences: "occurrence where status = 'started'",
    fired_early: `occurrence where not manual and status <> 'missed'
      and due_at between now() + interval '1 minute' and now() + interval '2 days'`,
    ...outboxBacklog,
  },
  async start(runtime, settings) {
    const { db, directory } = runtime;
    const { commit, consume } = await connectEvents(runtime, settings.ERRAND_NATS_URL);
    const folders = {
      home: settings.ERRAND_WATCH_HOME,
      temporary: settings.ERRAND_WATCH_TEMPORARY,
      projects: settings.ERRAND_WATCH_PROJECTS,
    };
    const diskLastFull = () => lastFullOf(folders);
    // With its own clock, a replica that is ahead would take due times that the others then give back.
    const transact: Transact = (work) =>
      commit(async (tx, emit) =>
        work({ tx, emit, directory: directory(), now: await databaseTime(tx), diskLastFull }),
      );

    const consent = runtime.client(AuthorityService, "consent", settings.ERRAND_CONSENT_ADDRESS);

    const scheduling = startScheduling(runtime, transact);
    runtime.needs(nothingOverdue(db, "task where fire_at < now() - interval '5 minutes'"));
    startClosingExpired(runtime, transact);
    watchDisks(runtime, transact, folders);
    watchClock(runtime, clockRepairs(transact));
    startRetention(runtime, [
      occurrenceRetention(settings.ERRAND_HISTORY_DAYS),
      quietCheckRetention,
    ]);
    const recordOutcome = batched(
      outcomesAtOnce,
      (events: RunEnded[]) =>
        transact((work) => recordOutcomes(work, events)).finally(scheduling.wake),
      outcomesApartMs,
    );
    consume(
      "outcomes",
      (event) => Promise.all(endedRunsOf(event).map(recordOutcome)),
      eventsAtOnce,
    );
    consume("sign-ins-for-tasks", ({ profileId }) =>
      transact((work) => resumeAfterSignIn(work, profileId)).finally(scheduling.wake),
    );

    return (router) =>
      router
        .service(TaskService, createTaskRpc(runtime, transact, scheduling))
        .service(TaskAdmissionService, createTaskAdmissionRpc(transact, scheduling))
        .service(ChatService, createChatRpc(db, transact, scheduling, consent))
        .service(ProjectTasksService, createProjectTasksRpc(transact))
        .service(LedgerService, createLedgerRpc(db));
  },
});

// The run-worker's folders are layers, and each imports only from those below it:
//
//   runs/           the queue, and each attempt from its claim to its end or its wait
//   notices/        the inbox, and what is handed to the messenger
//   digest/         builtin/digest, the fixed rules that stand in for a model
//   tools/          the toolkits for sites, projects and tasks
//   agent/          the loop, prompt, transcript and budget, which know tools only as a `Toolkit`
//   models/         the catalog, calls to providers, and what they cost
//   search/         the full-text index of notices and messages
//   conversations/  the stored conversations and runs, and who may read them
import { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import { RunService } from "#proto/errand/conversation/v1/conversation_service";
import { InboxService } from "#proto/errand/inbox/v1/inbox_service";
import { ModelService } from "#proto/errand/model/v1/model_service";
import { ProjectService } from "#proto/errand/project/v1/project_service";
import { watchClock } from "#runtime/clock/watch-clock";
import { startRetention } from "#runtime/database/retention";
import { connectEvents } from "#runtime/events/events";
import { outboxBacklog } from "#runtime/events/outbox";
import { runService } from "#runtime/service";
import { WorkTimeRow } from "./agent/budget/on-the-clock.ts";
import { createStepStore } from "./agent/store-steps.ts";
import { StepRow } from "./agent/transcript.ts";
import { clockRepairs } from "./clock-repairs.ts";
import { ConversationRow } from "./conversations/conversation-row.ts";
import { forgetConversations } from "./conversations/forget.ts";
import { createAnswerFinder } from "./conversations/previous-answer.ts";
import { RunRow } from "./conversations/run-row.ts";
import { migrations } from "./migrations.ts";
import { createCatalog } from "./models/catalog.ts";
import { CatalogRow, DailySpendRow, SpendHoldRow } from "./models/model-rows.ts";
import { createModelRpc } from "./models/model-rpc.ts";
import { createInboxRpc } from "./notices/inbox-rpc.ts";
import { NoticeRow } from "./notices/notice-row.ts";
import { OutageRow } from "./notices/outages.ts";
import { noticesOfEvent, raiseNotices } from "./notices/raise-notices.ts";
import { noticeRetention } from "./notices/retention.ts";
import { tellOfSetAside } from "./notices/set-aside.ts";
import { SourceTroubleRow } from "./notices/source-trouble.ts";
import { TroubleRow } from "./notices/trouble.ts";
import { endWaitsOfRuns, noteSignIn } from "./notices/waits.ts";
import { startPool } from "./runs/pool.ts";
import { enqueue, wakeForSignIn } from "./runs/queue.ts";
import { createRunRpc } from "./runs/run-rpc.ts";
import { stepRetention } from "./runs/step-retention.ts";
import { SearchEntryRow } from "./search/entry-row.ts";
import { startIndexing } from "./search/index-entries.ts";
import { runWorkerSettings } from "./settings.ts";
import { createFileRpc } from "./tools/files/file-rpc.ts";
import { SavedFileRow } from "./tools/files/saved-file-row.ts";
import {
  WaitingCallRow,
  WaitingChunkRow,
  waitingChunkRetention,
} from "./tools/files/waiting-downloads.ts";
import { ProjectRow } from "./tools/projects/project-row.ts";
import { createProjectRpc } from "./tools/projects/project-rpc.ts";
import { EarlyReadRow } from "./tools/site/early-reads.ts";
import { PageKindRow, pageKindRetention } from "./tools/site/seen/page-kind/page-kinds.ts";
import { SeenItemRow } from "./tools/site/seen/seen-item-row.ts";
import { seenItemRetention } from "./tools/site/seen/seen-items.ts";
import type { Worker } from "./worker.ts";

await runService({
  name: "run-worker",
  settings: runWorkerSettings,
  migrations,
  entities: [
    ConversationRow,
    EarlyReadRow,
    NoticeRow,
    OutageRow,
    PageKindRow,
    ProjectRow,
    RunRow,
    SearchEntryRow,
    SavedFileRow,
    WaitingCallRow,
    WaitingChunkRow,
    SeenItemRow,
    StepRow,
    TroubleRow,
    SourceTroubleRow,
    WorkTimeRow,
    CatalogRow,
    DailySpendRow,
    SpendHoldRow,
  ],
  backlog: {
    ready_runs: "run where ready_at <= now()",
    ...outboxBacklog,
  },
  async start(runtime, settings) {
    const { db, client } = runtime;
    const { commit, consume, signals } = await connectEvents(
      runtime,
      settings.ERRAND_NATS_URL,
      tellOfSetAside,
    );
    const worker: Worker = {
      ...runtime,
      settings,
      commit,
      signals,
      catalog: createCatalog(runtime, settings),
      storeSteps: createStepStore(db),
      findPreviousAnswer: createAnswerFinder(db),
      consent: client(AuthorityService, "consent", settings.ERRAND_CONSENT_ADDRESS),
      browser: (service, replica = settings.ERRAND_BROWSER_ADDRESS) =>
        client(service, "browser", replica),
    };

    const pool = startPool(worker);
    consume("occurrences", async ({ runs }) => {
      pool.wake(await enqueue(db, runs, false));
    });
    consume("admissions", async ({ runs }) => {
      await endWaitsOfRuns(db, runs);
      pool.wake(await enqueue(db, runs, true), runs);
    });
    for (const topic of ["notices", "waits"] as const)
      consume(topic, (event) =>
        commit((tx, emit) => raiseNotices(tx, emit, noticesOfEvent(event))),
      );
    consume("sign-ins", async ({ profileId: siteId }) => {
      await noteSignIn(db, siteId);
      pool.wake(await wakeForSignIn(db, siteId));
    });
    consume("deletions", (event) => forgetConversations(db, event));
    startIndexing(runtime);
    watchClock(runtime, clockRepairs(runtime, settings.ERRAND_TAKEOVER_SECONDS));
    startRetention(runtime, [
      ...noticeRetention(settings.ERRAND_NOTICE_DAYS),
      ...stepRetention(settings.ERRAND_PAGE_DAYS),
      ...seenItemRetention,
      waitingChunkRetention,
      ...pageKindRetention,
    ]);

    return (router) =>
      router
        .service(RunService, createRunRpc(worker))
        .service(ProjectService, { ...createProjectRpc(worker), ...createFileRpc(worker) })
        .service(InboxService, createInboxRpc(runtime))
        .service(ModelService, createModelRpc(worker.catalog));
  },
});

import { ApprovalService } from "#proto/errand/approval/v1/approval_service";
import { AdmissionService } from "#proto/errand/consent/v1/admission_service";
import { ApprovalRecordService } from "#proto/errand/consent/v1/approval_record_service";
import { AuthorityService } from "#proto/errand/consent/v1/authority_service";
import { PairedChatService, PairingService } from "#proto/errand/consent/v1/paired_chat_service";
import { ConversationService } from "#proto/errand/conversation/v1/conversation_service";
import { LedgerService } from "#proto/errand/scheduler/v1/ledger_service";
import { watchClock } from "#runtime/clock/watch-clock";
import { startRetention } from "#runtime/database/retention";
import { connectEvents } from "#runtime/events/events";
import { outboxBacklog } from "#runtime/events/outbox";
import { runService } from "#runtime/service";
import { createAdmissionRpc } from "./admission-rpc.ts";
import { AuditRow } from "./audit/audit.ts";
import { clockRepairs } from "./clock-repairs.ts";
import type { Consent } from "./consent.ts";
import { ConversationRow } from "./conversations/conversation-row.ts";
import { createConversationRpc } from "./conversations/conversation-rpc.ts";
import { PreferenceRow } from "./conversations/default-mode.ts";
import { ApprovalPictureRow } from "./grants/approval-picture.ts";
import { ApprovalRow } from "./grants/approval-row.ts";
import { TaskPermissionRow } from "./grants/task-permissions.ts";
import { historyRetention } from "./history/retention.ts";
import { migrations } from "./migrations.ts";
import { createPairedChatRpc } from "./paired-chats/paired-chat-rpc.ts";
import { PairingRow } from "./paired-chats/pairing-row.ts";
import { createPairingRpc } from "./paired-chats/pairing-rpc.ts";
import { createApprovalRecordRpc } from "./policy/approval-record-rpc.ts";
import { createApprovalRpc } from "./policy/approval-rpc.ts";
import { createAuthorityRpc } from "./policy/authority-rpc.ts";
import { RetiredTokenRow } from "./runs/retired-tokens.ts";
import { RunRow } from "./runs/run-row.ts";
import { consentSettings } from "./settings.ts";
import { TokenReaderRow } from "./sources/token-loads.ts";

await runService({
  name: "consent",
  settings: consentSettings,
  migrations,
  entities: [
    ApprovalPictureRow,
    ApprovalRow,
    AuditRow,
    ConversationRow,
    PairingRow,
    PreferenceRow,
    RetiredTokenRow,
    RunRow,
    TaskPermissionRow,
    TokenReaderRow,
  ],
  backlog: {
    open_runs: "run where closed_at is null and expires_at > now()",
    pending_approvals: "approval where status = 'pending' and expires_at > now()",
    ...outboxBacklog,
  },
  async start(runtime, settings) {
    const { commit } = await connectEvents(runtime, settings.ERRAND_NATS_URL);
    const ledger = runtime.client(LedgerService, "scheduler", settings.ERRAND_SCHEDULER_ADDRESS);
    const consent: Consent = { ...runtime, commit, ledger };
    watchClock(runtime, clockRepairs);
    startRetention(runtime, historyRetention(consent, settings));

    return (router) =>
      router
        .service(AdmissionService, createAdmissionRpc(consent))
        .service(ApprovalRecordService, createApprovalRecordRpc(consent))
        .service(ApprovalService, createApprovalRpc(consent))
        .service(AuthorityService, createAuthorityRpc(consent))
        .service(PairedChatService, createPairedChatRpc(consent))
        .service(PairingService, createPairingRpc(consent))
        .service(ConversationService, createConversationRpc(consent));
  },
});

import { ApprovalService } from "#proto/errand/approval/v1/approval_service";
import { ChannelService } from "#proto/errand/channel/v1/channel_service";
import {
  ConversationService,
  RunService,
} from "#proto/errand/conversation/v1/conversation_service";
import { InboxService } from "#proto/errand/inbox/v1/inbox_service";
import { ModelService } from "#proto/errand/model/v1/model_service";
import { ProjectService } from "#proto/errand/project/v1/project_service";
import { SessionService } from "#proto/errand/session/v1/session_service";
import { SignInService } from "#proto/errand/site/v1/sign_in_service";
import { SiteService } from "#proto/errand/site/v1/site_service";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { TokenService } from "#proto/errand/token/v1/token_service";
import { watchClock } from "#runtime/clock/watch-clock";
import { startRetention } from "#runtime/database/retention";
import { runService } from "#runtime/service";
import { maxAnswerBytes } from "#tasks/apply-call";
import { connectBackends } from "./api/backends.ts";
import { servePublic } from "./api/public-server.ts";
import { relay } from "./api/relay.ts";
import { createApprovalApi } from "./approvals/approval-api.ts";
import { createChannelApi } from "./channels/channel-api.ts";
import { clockRepairs } from "./clock-repairs.ts";
import { createConversationApi } from "./conversations/conversation-api.ts";
import { createRunApi } from "./conversations/run-api.ts";
import { startHeartbeat } from "./heartbeat.ts";
import { createInboxApi } from "./inbox/inbox-api.ts";
import { migrations } from "./migrations.ts";
import { createProjectApi } from "./projects/project-api.ts";
import { createSessionApi } from "./sessions/session-api.ts";
import { SessionRow } from "./sessions/session-row.ts";
import { sessionRetention } from "./sessions/sessions.ts";
import { gatewaySettings } from "./settings.ts";
import { LiveViewRow } from "./sign-in/live-view-row.ts";
import { createSiteApi } from "./sign-in/ready-site.ts";
import { createSignInApi, liveViewRetention } from "./sign-in/sign-in-api.ts";
import { createTaskApi } from "./tasks/task-api.ts";
import { saveBootstrapToken } from "./tokens/authenticate.ts";
import { startRetiring } from "./tokens/retire-tokens.ts";
import { createTokenApi } from "./tokens/token-api.ts";
import { TokenRow } from "./tokens/token-row.ts";
import { upgradeOwnerTokens } from "./tokens/upgrade-owner-tokens.ts";

/** The public services that need no more from the gateway than its access check. */
const relayed = [ModelService];

await runService({
  name: "gateway",
  settings: gatewaySettings,
  migrations,
  entities: [TokenRow, SessionRow, LiveViewRow],
  async start(runtime, settings) {
    const [tenant = "", principal = ""] = settings.ERRAND_BOOTSTRAP_OWNER.split("/");
    await saveBootstrapToken(runtime.db, { tenant, principal }, settings.ERRAND_BOOTSTRAP_TOKEN);
    await upgradeOwnerTokens(runtime.db, runtime.directory());
    watchClock(runtime, clockRepairs);
    startRetention(runtime, [sessionRetention, liveViewRetention]);

    const backends = connectBackends(runtime, settings);
    const retire = startRetiring(runtime, backends);
    await servePublic(runtime, settings, (router) => {
      for (const service of relayed) router.service(service, relay(service, backends));
      router.service(ApprovalService, createApprovalApi(backends));
      router.service(RunService, createRunApi(backends));
      router.service(ConversationService, createConversationApi(backends));
      router.service(ChannelService, createChannelApi(backends));
      router.service(InboxService, createInboxApi(backends));
      router.service(ProjectService, createProjectApi(backends));
      router.service(SessionService, createSessionApi(runtime, settings));
      router.service(SignInService, createSignInApi(runtime, backends));
      router.service(SiteService, createSiteApi(backends));
      router.service(TaskService, createTaskApi(backends), { writeMaxBytes: maxAnswerBytes });
      router.service(TokenService, createTokenApi(runtime, settings, backends, retire));
    });
    startHeartbeat(runtime, settings);
    // No service calls the gateway: its internal port has health, reflection and status only.
    return () => {};
  },
});

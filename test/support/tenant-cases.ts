import { timestampNow } from "@bufbuild/protobuf/wkt";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { Actor } from "#proto/errand/common/v1/caller";
import { PermissionMode } from "#proto/errand/common/v1/execution";

export const answered = "not refused";

/**
 * For each public call, what a stranger sends, the reason that comes back, and any deadline.
 * `theirs` holds the owner's things, all named "private", and `own` a few of the stranger's.
 */
export function casesFor(theirs, own) {
  const { site, task, project, channel, token, conversationId, runId } = theirs;
  const refused = (reason, ...requests) => requests.map((request) => [request, reason]);
  const harmless = (...requests) => refused(answered, ...(requests.length ? requests : [{}]));
  const named = (field, { id }, reason, more = {}) =>
    refused(reason, { [field]: id, ...more }, { [field]: "private", ...more });
  const onTask = (more) => named("task", task, "TASK_NOT_FOUND", more);
  const onSite = (more) => named("site", site, "PROFILE_NOT_FOUND", more);
  const onChannel = named("channel", channel, "CHANNEL_NOT_FOUND");
  const onSignIn = refused("LIVE_VIEW_NOT_FOUND", { id: theirs.signIn.id });
  const onRun = refused("RUN_NOT_FOUND", { id: runId }, { id: theirs.occurrence.id });
  const onConversation = (more) =>
    refused("CONVERSATION_NOT_FOUND", { id: conversationId, ...more });
  const onProject = [
    ...named("project", project, "PROJECT_NOT_FOUND"),
    ...refused("PROJECT_NOT_FOUND", { project: project.workspacePath }),
  ];
  const onModel = refused("MODEL_UNAVAILABLE", { model: "private/big" }, { model: "private" });
  const inConversation = harmless({}, { conversationId });
  const wrapped = (cases, wrap) => cases.map(([request, reason]) => [wrap(request), reason]);
  const selections = (more) =>
    wrapped([...onSite(), ...onProject, ...onModel], (selection) => ({ selection, ...more }));
  const plain = { name: "borrowing", instruction: "Brief me." };
  const definitions = (more) =>
    wrapped(
      [
        [
          { browserProfileId: site.id, requestedScopes: ["browser.profile.read"] },
          "PROFILE_NOT_FOUND",
        ],
        [{ workspacePath: project.workspacePath }, "PROJECT_NOT_FOUND"],
        [{ providerId: "private", modelId: "big" }, "MODEL_UNAVAILABLE"],
        [{ channels: { ids: [channel.id] } }, "CHANNEL_NOT_FOUND"],
      ],
      (fields) => ({ definition: { ...plain, ...fields }, ...more }),
    );

  return {
    ListApprovals: inConversation,
    GetApproval: refused("APPROVAL_NOT_FOUND", { id: theirs.approval.id }),
    GetApprovalPicture: refused("APPROVAL_NOT_FOUND", { id: theirs.approval.id }),
    AnswerApproval: refused("APPROVAL_NOT_FOUND", {
      id: theirs.approval.id,
      answer: Answer.ALLOW_ONCE,
    }),
    ListTaskPermissions: inConversation,
    RevokeTaskPermission: refused("APPROVAL_NOT_FOUND", { id: theirs.permission.id }),
    ListAudit: inConversation,
    ExplainFollow: harmless({ text: "Follow him" }),
    GetDefaultMode: harmless(),
    SetDefaultMode: harmless({ mode: PermissionMode.AUTO }),

    ListChannels: harmless(),
    TestChannel: onChannel,
    UpdateChannel: onChannel,
    RemoveChannel: onChannel,
    PairChannel: onChannel,
    UnpairChannel: onChannel,
    SetChannelPictures: onChannel,
    ListDeliveries: onChannel,
    RetryDelivery: refused("DELIVERY_NOT_FOUND", { id: theirs.delivery.id }),

    CreateConversation: selections(),
    GetConversation: onConversation(),
    ListConversations: harmless(),
    ConfigureConversation: [
      ...onConversation({ selection: { site: "" } }),
      ...selections({ id: own.conversation.id }),
    ],
    DeleteConversation: onConversation(),
    CancelRun: onRun,
    SendMessage: [
      ...refused("CONVERSATION_NOT_FOUND", { conversationId, text: "Go on" }),
      ...selections({ text: "Go on" }),
      ...harmless({ text: "Go on", idempotencyKey: "shared" }),
    ],
    GetRun: onRun,
    // It waits, silent, as for a run that has yet to arrive, and so meets its deadline.
    WatchRun: [[{ id: runId }, "SERVICE_UNAVAILABLE", 2000]],
    ListRuns: harmless({ conversationId }),

    ListNotices: harmless({}, { waitingOnly: true }),
    CountNotices: harmless(),
    AcceptPage: refused("PAGE_NOT_FOUND", { noticeId: theirs.notice.id }),
    MarkNoticesRead: harmless(
      { ids: [theirs.notice.id] },
      { conversationId },
      { through: timestampNow() },
    ),

    ListModels: harmless(),
    GetModel: onModel,
    RemoveProvider: refused("PROVIDER_NOT_FOUND", { id: "private" }),
    UpdateModel: wrapped(onModel, (model) => ({ ...model, settings: { enabled: false } })),
    TestModel: onModel,
    GetDefaults: harmless(),
    SetDefaults: [...onModel, ...harmless({ dailyCostCapUsd: 0 })],

    GetProject: [...onProject, ...harmless()],
    ListProjects: harmless(),
    RemoveProject: onProject,
    ListFiles: harmless({}, { runId }, { conversationId }),
    DownloadFile: refused("FILE_NOT_FOUND", { id: theirs.file.id }),

    // A link holds its maker's authority, whichever page it leads to.
    CreateLink: harmless({ target: { case: "signInId", value: theirs.signIn.id } }),
    OpenSession: refused("FOREIGN_ORIGIN", { secret: token.id }),
    GetSession: harmless(),
    CloseSession: refused("FOREIGN_ORIGIN", {}),

    StartSignIn: onSite(),
    WatchSignIn: onSignIn,
    SendInput: onSignIn,
    AnswerDialog: onSignIn,
    SignInWithPassword: onSite({ username: "ada" }),
    CheckSignIn: onSite(),
    ConfirmSignIn: onSignIn,
    CancelSignIn: onSignIn,

    ImportSignIn: onSite({ file: "a=b" }),
    EditSite: onSite({ public: true, forgetSignIn: true }),
    RevokeSite: onSite(),
    RemoveSite: onSite(),
    GetSite: onSite(),
    ListSites: harmless(),
    ReadSite: onSite(),

    UpdateTask: [
      ...onTask({ expectedRevision: 1, definition: plain }),
      ...definitions({ task: own.task.id, expectedRevision: 1 }),
    ],
    ApplyTasks: [
      [{ count: 1, existing: { id: task.id, revision: 1 }, definition: plain }, "TASK_NOT_FOUND"],
      ...definitions({ count: 1 }),
      ...definitions({ count: 1, existing: { id: own.task.id, revision: 1 } }),
    ],
    GetTask: onTask(),
    ListTasks: harmless(
      { includeCancelled: true },
      { browserProfileId: site.id },
      { names: ["private"] },
    ),
    ListRevisions: onTask(),
    PauseTask: onTask(),
    ResumeTask: onTask(),
    CancelTask: onTask(),
    PreviewCadence: harmless(),
    RunTask: [...onTask(), ...harmless({ task: own.task.id, idempotencyKey: "shared" })],
    GetOccurrence: refused("OCCURRENCE_NOT_FOUND", { id: theirs.occurrence.id }),
    ListOccurrences: onTask(),

    ListTokens: harmless({ includeRevoked: true }),
    RevokeToken: named("token", token, "TOKEN_NOT_FOUND"),
    InvitePrincipal: refused("ROLE_MISSING", { tenant: "home", principal: "owner" }),

    // Last, since the stranger then has things of the same names.
    CreateTask: [
      ...definitions(),
      ...harmless({ definition: { ...plain, name: "private" }, idempotencyKey: "shared" }),
    ],
    AddSite: harmless({ name: "private", url: site.url, alsoOrigins: ["https://more.example"] }),
    AddChannel: harmless({ name: "private", settings: theirs.channelSettings }),
    AddProvider: harmless({ ...theirs.provider, modelIds: ["small"] }),
    AddProject: [
      ...refused("PATH_OUTSIDE_PROJECT", { name: "borrowed", path: project.workspacePath }),
      ...harmless({ name: "private", current: true }),
    ],
    CreateToken: harmless({ name: "private", actor: Actor.OWNER }),
  };
}

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { hasOption, toBinary } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { consoleLink } from "#cli/console-link";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { Actor, access } from "#proto/errand/common/v1/caller";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { plainHost, prompts } from "./furnish.ts";
import { requireCases, slowWork } from "./sample.ts";

const empty = () => ({});
const ofTask = ({ has }) => ({ task: has.task.id });
const ofLongest = ({ has }) => ({ conversationId: has.talk.conversationId });
/** A request whose one field names a spare thing. */
const spare =
  (field, kind = field) =>
  async (home) => ({ [field]: await home.spare[kind]() });
const secretOfLink = async ({ api }) => (await consoleLink(api)).split("#key=")[1];

/** Each call's request, or why it is not timed. A word after the call's name marks a further case. */
const requests = {
  ListApprovals: (home) => home.spare.approval().then(empty),
  GetApproval: async (home) => ({ id: (await home.spare.approval()).id }),
  GetApprovalPicture: spare("id", "picture"),
  AnswerApproval: async (home) => ({
    id: (await home.spare.approval()).id,
    answer: Answer.ALLOW_ONCE,
  }),
  ListTaskPermissions: empty,
  "ListTaskPermissions of a conversation": ofLongest,
  RevokeTaskPermission: spare("id", "permission"),
  ListAudit: empty,
  "ListAudit of a conversation": ({ has }) => ({ conversationId: has.followed.conversationId }),
  ExplainFollow: ({ has }) => ({ text: "Follow him", answer: has.followed.outcome.answer }),
  GetDefaultMode: empty,
  SetDefaultMode: () => ({ mode: PermissionMode.ASK }),

  AddChannel: ({ spare, has }) => ({ name: spare.name("channel"), settings: has.hook }),
  ListChannels: empty,
  PairChannel: "It needs a bot.",
  UnpairChannel: "It needs a bot.",
  SetChannelPictures: "It needs a bot.",
  UpdateChannel: () => ({ channel: "hook", name: "hook" }),
  TestChannel: () => ({ channel: "hook" }),
  RemoveChannel: spare("channel"),
  ListDeliveries: () => ({ channel: "hook" }),
  RetryDelivery: ({ has }) => ({ id: has.delivery.id }),

  CreateConversation: () => ({ selection: { site: "x" } }),
  GetConversation: ({ has }) => ({ id: has.talk.conversationId }),
  ListConversations: empty,
  ConfigureConversation: ({ has }) => ({ id: has.chat.conversationId, selection: { site: "x" } }),
  DeleteConversation: spare("id", "conversation"),
  CancelRun: async (home) => ({ id: (await home.spare.approval()).runId }),
  SendMessage: () => ({ text: prompts.talk }),
  "SendMessage in a long conversation": (home) => ({ ...ofLongest(home), text: prompts.talk }),
  GetRun: ({ has }) => ({ id: has.briefing.id }),
  WatchRun: ({ has }) => ({ id: has.briefing.id }),
  ListRuns: ofLongest,

  ListNotices: empty,
  "ListNotices of trouble": () => ({
    kinds: [NoticeKind.FAILURE, NoticeKind.PAUSED, NoticeKind.MISSED],
  }),
  "ListNotices unread": () => ({ unreadOnly: true }),
  "ListNotices waiting": () => ({ waitingOnly: true }),
  CountNotices: empty,
  AcceptPage: spare("noticeId", "unexpectedPage"),
  MarkNoticesRead: ({ has }) => ({ conversationId: has.briefing.conversationId }),

  ListModels: empty,
  GetModel: () => ({ model: "builtin/digest" }),
  AddProvider: ({ spare, errand }) => ({
    id: spare.name("provider"),
    url: `${errand.model.url}/v1`,
    modelIds: ["big"],
  }),
  RemoveProvider: spare("id", "provider"),
  UpdateModel: async (home) => ({ model: await home.spare.model(), settings: { enabled: false } }),
  TestModel: spare("model"),
  GetDefaults: empty,
  SetDefaults: () => ({ dailyCostCapUsd: 5 }),

  AddProject: ({ spare }) => ({ name: spare.name("project") }),
  GetProject: () => ({ project: "notes" }),
  ListProjects: empty,
  RemoveProject: spare("project"),
  ListFiles: empty,
  DownloadFile: ({ has }) => ({ id: has.file.id }),

  CreateLink: empty,
  OpenSession: async (home) => ({ secret: await secretOfLink(home) }),
  GetSession: empty,
  CloseSession: empty,

  StartSignIn: spare("site"),
  WatchSignIn: spare("id", "signIn"),
  SendInput: async (home) => ({
    id: await home.spare.liveSignIn(),
    events: [{ kind: { case: "move", value: { x: 10, y: 10 } } }],
  }),
  AnswerDialog: spare("id", "liveSignIn"),
  SignInWithPassword: async ({ spare }) => ({
    site: await spare.site({ url: `https://${plainHost}/basic` }),
    username: "ada",
  }),
  CheckSignIn: () => ({ site: "x" }),
  ConfirmSignIn: spare("id", "liveSignIn"),
  CancelSignIn: spare("id", "signIn"),

  AddSite: ({ spare, errand }) => ({ name: spare.name("site"), ...errand.sample.entry }),
  ImportSignIn: async ({ spare, errand }) => ({
    site: await spare.site(),
    file: errand.sample.cookieFile(),
  }),
  EditSite: async ({ spare }) => ({ site: await spare.site(), addOrigins: ["cdn.example"] }),
  RevokeSite: spare("site"),
  RemoveSite: spare("site"),
  GetSite: () => ({ site: "x" }),
  ListSites: empty,
  ReadSite: () => ({ site: "x", items: 10 }),

  CreateTask: ({ spare, has }) => ({
    definition: { ...has.task.definition, name: spare.name("task") },
  }),
  async UpdateTask({ spare, has }) {
    const name = await spare.task();
    const definition = { ...has.task.definition, name, instruction: "Brief me on linkers." };
    return { task: name, expectedRevision: 1, definition };
  },
  ApplyTasks: ({ spare, has }) =>
    Array.from({ length: 10 }, () => ({
      count: 10,
      definition: { ...has.task.definition, name: spare.name("task") },
    })),
  GetTask: ofTask,
  ListTasks: empty,
  "ListTasks of a site": ({ has }) => ({ browserProfileId: has.site.id, page: { size: 5 } }),
  ListRevisions: ofTask,
  PauseTask: spare("task"),
  ResumeTask: spare("task", "pausedTask"),
  CancelTask: spare("task"),
  PreviewCadence: ({ has }) => ({ cadence: has.task.definition.cadence }),
  RunTask: spare("task", "quickTask"),
  GetOccurrence: ({ has }) => ({ id: has.briefing.id }),
  ListOccurrences: ofTask,

  CreateToken: ({ spare }) => ({ name: spare.name("token"), actor: Actor.DELEGATE }),
  InvitePrincipal: () => ({ principal: "guest" }),
  ListTokens: empty,
  RevokeToken: spare("token"),
};

const loadsPage = /SignIn|SendInput|AnswerDialog|ReadSite/;

async function publicMethods() {
  const folder = join(import.meta.dirname, "../../../libs/api/gen/errand");
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const modules = await Promise.all(files.map((file) => import(join(folder, file))));
  return modules
    .flatMap(Object.values)
    .flatMap((one) => (one.kind === "service" ? one.methods : []))
    .filter((method) => hasOption(method, access));
}

/** Of a stream, it takes the first message. */
function planOf(method, makeRequest) {
  return async (home) => {
    const { url } = home.errand.info;
    const transport = createConnectTransport({ baseUrl: url, httpVersion: "1.1" });
    const client = createClient(method.parent, transport);
    const token = home.errand.home.readSecret("owner-token");
    const headers = { authorization: `Bearer ${token}`, origin: url };
    const request = await makeRequest(home);
    const done = new AbortController();
    home.spare.later(async () => done.abort());
    return async () => {
      const input = method.methodKind === "client_streaming" ? Readable.from(request) : request;
      const result = client[method.localName](input, { headers, signal: done.signal });
      const isStream = method.methodKind === "server_streaming";
      const response = isStream
        ? (await result[Symbol.asyncIterator]().next()).value
        : await result;
      return { bytes: toBinary(method.output, response).length };
    };
  };
}

export async function rpcCases() {
  const methods = await publicMethods();
  requireCases(methods.map(({ name }) => name).filter((name) => !requests[name]));
  return Object.fromEntries(
    Object.entries(requests)
      .filter(([, request]) => typeof request !== "string")
      .map(([label, makeRequest]) => {
        const method = methods.find(({ name }) => name === label.split(" ")[0]);
        const traits = loadsPage.test(label) ? slowWork : {};
        return [label, Object.assign(planOf(method, makeRequest), traits)];
      }),
  );
}

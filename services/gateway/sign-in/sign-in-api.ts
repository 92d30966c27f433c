import {
  createClient,
  type HandlerContext,
  type ServiceImpl,
  type Transport,
} from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import { refusal } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import { SignInService } from "#proto/errand/site/v1/sign_in_service";
import { keepRows } from "#runtime/database/retention";
import { fragment } from "#runtime/database/sql";
import { callerOf, onBehalfOf } from "#runtime/rpc/caller";
import type { Runtime } from "#runtime/service";
import { LiveViewRow } from "./live-view-row.ts";

/** No live sign-in lasts this long, so an older row is of no use. */
export const liveViewRetention = keepRows(1, {
  table: fragment`live_view`,
  time: fragment`created_at`,
});

/** Sends each call about a live sign-in to the browser replica that holds it. */
export function createSignInApi(
  { db, client }: Runtime,
  backends: Transport,
): ServiceImpl<typeof SignInService> {
  const anyReplica = createClient(SignInService, backends);

  async function holderOf({ id }: { id: string }, context: HandlerContext) {
    const view = await db.findOne(LiveViewRow, { ...ownerOf(callerOf(context)), id });
    if (!view) throw refusal("LIVE_VIEW_NOT_FOUND", "This sign-in is over. Start another.");
    return client(SignInService, "browser", view.replica);
  }

  return {
    async startSignIn(request, context) {
      const { signIn, replica } = await anyReplica.startSignIn(request, onBehalfOf(context));
      await db.insert(LiveViewRow, {
        id: assertDefined(signIn).id,
        ...ownerOf(callerOf(context)),
        replica,
        createdAt: new Date(),
      });
      return { signIn };
    },
    async *watchSignIn(request, context) {
      yield* (await holderOf(request, context)).watchSignIn(request, onBehalfOf(context));
    },
    sendInput: async (request, context) =>
      (await holderOf(request, context)).sendInput(request, onBehalfOf(context)),
    answerDialog: async (request, context) =>
      (await holderOf(request, context)).answerDialog(request, onBehalfOf(context)),
    confirmSignIn: async (request, context) =>
      (await holderOf(request, context)).confirmSignIn(request, onBehalfOf(context)),
    cancelSignIn: async (request, context) =>
      (await holderOf(request, context)).cancelSignIn(request, onBehalfOf(context)),
    signInWithPassword: (request, context) =>
      anyReplica.signInWithPassword(request, onBehalfOf(context)),
    checkSignIn: (request, context) => anyReplica.checkSignIn(request, onBehalfOf(context)),
  };
}

import type { HandlerContext, ServiceImpl } from "@connectrpc/connect";
import { failure, refusal } from "#api/refusal";
import type { SignInService } from "#proto/errand/site/v1/sign_in_service";
import { callerOf } from "#runtime/rpc/caller";
import type { BrowserService } from "../browser-service.ts";
import { signInWithPassword } from "../sign-in/http-sign-in.ts";
import { signInCancelled } from "../sign-in/refusals.ts";
import { retrySignIn } from "../sign-in/retry-sign-in.ts";
import { checkNotPublic, findSite } from "../sites/find-site.ts";
import { toSite } from "../sites/site-row.ts";
import { LiveView } from "./live-view.ts";

/** How long a finished view can still be asked how it ended. */
const rememberMs = 10 * 60_000;

export function createSignInRpc(service: BrowserService): ServiceImpl<typeof SignInService> {
  const views = new Map<string, LiveView>();

  function find(id: string, context: HandlerContext): LiveView {
    const { tenant, principal } = callerOf(context);
    const view = views.get(id);
    if (view?.site.tenant !== tenant || view.site.principal !== principal) {
      throw refusal("LIVE_VIEW_NOT_FOUND", "This sign-in is over. Start another.");
    }
    return view;
  }

  return {
    async startSignIn(request, context) {
      const site = checkNotPublic(await findSite(service.db, callerOf(context), request.site));
      const replaced = failure("LIVE_VIEW_CANCELLED", "A newer sign-in took this one's place.");
      for (const earlier of views.values()) {
        if (earlier.site.id === site.id) void earlier.end(replaced);
      }
      const view = new LiveView(service, site);
      views.set(view.id, view);
      void view.over.then(() => setTimeout(() => views.delete(view.id), rememberMs));
      return { signIn: view.feed.signIn, replica: service.leases.replica };
    },

    watchSignIn: ({ id, frames }, context) => find(id, context).feed.watch(frames, context.signal),

    async sendInput({ id, events }, context) {
      await find(id, context).play(events);
      return {};
    },

    async answerDialog(answer, context) {
      await find(answer.id, context).answer(answer);
      return {};
    },

    async confirmSignIn({ id }, context) {
      await find(id, context).confirm();
      return {};
    },

    async cancelSignIn({ id, unlessReopened }, context) {
      const view = find(id, context);
      if (unlessReopened) view.noteClosing();
      else await view.end(signInCancelled);
      return {};
    },

    async signInWithPassword(request, context) {
      const site = checkNotPublic(await findSite(service.db, callerOf(context), request.site));
      await signInWithPassword(service, site, request, context.signal);
      return { site: toSite(await findSite(service.db, site, site.id)) };
    },

    async checkSignIn(request, context) {
      const site = await findSite(service.db, callerOf(context), request.site);
      return { site: toSite(await retrySignIn(service, site, context.signal)) };
    },
  };
}

// A step whose confirm() the owner has allowed is taken a second time, and its page then does again
// whatever it did the first time. No request that it made then may reach the site twice.
import type { Page, Request, Route } from "playwright";
import { getDomain } from "tldts";
import { linkBookOf } from "../../links/link-book.ts";
import { isOpaque } from "../../links/secrets.ts";
import { ignoreRequest } from "../aftermath.ts";
import type { At } from "../find-control.ts";

interface Sent {
  name: string;
  request: Request;
}

/** What each page's latest step sent. */
const lastSent = new WeakMap<Page, Sent[]>();

/** A site's own API often has another host name, or is a service that the page is signed in to. */
function mayWrite({ lease }: At, request: Request): boolean {
  const hostOf = (url: string) =>
    getDomain(url, { allowPrivateDomains: true }) ?? URL.parse(url)?.host;
  const isOwn = lease.site.origins.some((origin) => hostOf(origin) === hostOf(request.url()));
  if (!isOwn && !("authorization" in request.headers())) return false;
  if (!/^(GET|HEAD|OPTIONS)$/.test(request.method())) return true;
  // Older software writes by GET, and its address then tells.
  return !request.isNavigationRequest() && !!linkBookOf(lease).byAddress(request.url()).effect;
}

/** Without those of the query's values that may be a time or a token, and so differ the next time. */
function nameOf({ lease }: At, request: Request): string {
  const { origin, pathname, searchParams } = new URL(
    linkBookOf(lease).withoutSecrets(request.url()),
  );
  const query = [...searchParams]
    .map(([key, value]) => (isOpaque(value) || /\d{8}/.test(value) ? key : `${key}=${value}`))
    .join("&");
  return `${request.method()} ${origin}${pathname}${query && `?${query}`}`;
}

/** Notes what a step sends, and holds back each of `alreadySent` once, until `stop`. */
export async function guardRepeats(at: At, alreadySent: string[]) {
  const { page } = at.tab;
  const earlier = lastSent.get(page) ?? [];
  const expected = [...alreadySent];
  const sent: Sent[] = [];
  const heldBack: string[] = [];

  function note(request: Request) {
    if (mayWrite(at, request)) sent.push({ name: nameOf(at, request), request });
  }

  async function judge(route: Route, request: Request) {
    const name = nameOf(at, request);
    if (!expected.includes(name)) return route.fallback();
    expected.splice(expected.indexOf(name), 1);
    heldBack.push(name);
    ignoreRequest(request);
    // The page may need the answer to come to its question. It is known only while the page is kept.
    const index = earlier.findIndex((one) => one.name === name);
    const answer = index >= 0 && (await answerTo(earlier.splice(index, 1)[0]?.request));
    return answer ? route.fulfill(answer) : route.abort("aborted");
  }

  const handler = (route: Route, request: Request) => judge(route, request).catch(() => {});
  if (alreadySent.length > 0) await page.route("**/*", handler);
  page.on("request", note);
  async function stop() {
    page.off("request", note);
    if (alreadySent.length > 0) await page.unroute("**/*", handler).catch(() => {});
    lastSent.set(page, sent);
    return {
      sent: sent.map(({ name }) => name),
      heldBack,
      hasPostedForm: sent.some(({ request }) => request.isNavigationRequest()),
    };
  }
  return { hasSent: () => sent.length > 0, stop };
}

async function answerTo(request: Request | undefined) {
  const response = await request?.response().catch(() => undefined);
  const body = await response?.body().catch(() => undefined);
  if (!response || !body) return undefined;
  return { status: response.status(), contentType: response.headers()["content-type"], body };
}

import type { Socket } from "node:net";
import type { Page } from "playwright";
import { assertDefined } from "#api/assert-defined";
import type { Route } from "../egress/egress.ts";
import { startProxy } from "../egress/proxy.ts";
import type { Launched } from "./launch.ts";
import { limitLayout, setAsideAttribute } from "./limit-layout.ts";
import type { Receiver, Ruling, WindowRequest } from "./navigation-guard.ts";
import { unlessGone } from "./unless-gone.ts";

/** What a page is allowed. */
interface Confinement {
  dial(route: Route): Promise<Socket>;
  judge(request: WindowRequest, isPopUp: boolean): Ruling;
  /** Sees each answer to the page's own top-level requests before the page does. */
  receive?: Receiver;
}

/** A page in a context of its own, behind a proxy of its own. It reaches nothing until it is confined. */
export interface BlankPage {
  page: Page;
  confine(confinement: Confinement): void;
  /** Cuts its network at once, and resolves when its context has gone. */
  close(): Promise<void>;
}

/** The context keeps its state in memory only. */
export async function openBlankPage({ browser, rules }: Launched): Promise<BlankPage> {
  let allowed: Confinement | undefined;
  const proxy = await startProxy((route) => allowed?.dial(route) ?? Promise.reject());
  const opening = browser.newContext({
    proxy: { server: proxy.url, bypass: "<-loopback>" },
    viewport: { width: 1280, height: 1000 },
    acceptDownloads: false,
  });
  async function close(): Promise<void> {
    proxy.close();
    const closing = opening.then((context) => context.close());
    await unlessGone(browser, closing).catch(() => {});
  }
  async function open(): Promise<BlankPage> {
    const context = await opening;
    await context.addInitScript(limitLayout, setAsideAttribute);
    const page = await context.newPage();
    const session = await context.newCDPSession(page);
    const { targetInfo } = await session.send("Target.getTargetInfo");
    const contextId = assertDefined(targetInfo.browserContextId);
    rules.set(contextId, {
      judge: (request, id) => allowed?.judge(request, id !== targetInfo.targetId) ?? "stay",
      receiverFor: (id) => (id === targetInfo.targetId ? allowed?.receive : undefined),
    });
    context.on("close", () => rules.delete(contextId));
    // With a listener, no file dialog opens. Without one, Playwright dismisses the other dialogs.
    page.on("filechooser", () => {});
    return { page, confine: (confinement) => (allowed = confinement), close };
  }
  return unlessGone(browser, open()).catch(async (error: unknown) => {
    await close();
    throw error;
  });
}

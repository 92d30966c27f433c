import { setTimeout as sleep } from "node:timers/promises";
import { toWord } from "#api/enum-words";
import { Gesture, GestureSchema, Sensitivity } from "#proto/errand/approval/v1/action";
import { traceStep } from "#runtime/telemetry/trace";
import type { WindowRequest } from "../chromium/navigation-guard.ts";
import { takePopUp } from "../chromium/pop-ups.ts";
import { isOnSite } from "../chromium/reach.ts";
import { linkBookOf } from "../links/link-book.ts";
import { scanPage } from "../links/scan-links.ts";
import { createTextScreen } from "../links/screen.ts";
import { World } from "../reader/isolated-world.ts";
import { type Sight, sightOf, watchRequests } from "./aftermath.ts";
import { classify, type Move } from "./classify.ts";
import { type At, askPage, type Control } from "./find-control.ts";
import { dispatch, entryOf, prepare } from "./gestures.ts";
import { withdraw } from "./pointer.ts";
import { hindered } from "./refusals.ts";
import { looksBusy, type Outcome, type Seen, showsChange, tellOutcome } from "./tell-outcome.ts";
import { holdsUpload, readUpload } from "./upload.ts";
import { lookMs } from "./watch.ts";

/** Before it is said that nothing changed, a page gets this long for its timers and animations. */
const lateChangeMs = 700;
const maxLateWaits = 5;

/**
 * Checks a control one last time, gives it one gesture, and says what the browser saw come of that.
 * If it throws, nothing was done. The caller has asked consent. `owesPost` says whether the move
 * should by now have sent a form.
 */
export async function makeMove(
  at: At,
  control: Control,
  move: Move,
  owesPost = () => false,
): Promise<Outcome> {
  const { lease, tab } = at;
  if (move.gesture === Gesture.CHECK && (await holdsValue(at, control, move)))
    return { result: "It is so already. Nothing was clicked.", uncertain: false, failed: false };
  const isCommand = !entryOf(move) && classify(move, control.facts) !== Sensitivity.ROUTINE;
  if (isCommand) await askPage(at, () => control.world.call("keepFormInWindow", control.id));
  const before = await sightOf(at, control.id);
  const requests = watchRequests(at);
  try {
    const point = await prepare(at, control, move);
    takePopUp(tab.page);
    tab.guardedRead = undefined;
    // From here on, a failure says nothing of whether the site got the input.
    const delivery = await tab
      .within(lookMs, () =>
        traceStep(toWord(GestureSchema, move.gesture), () => dispatch(at, control, move, point)),
      )
      .catch(() => "part");
    if (delivery === "none") throw hindered("changed");
    // A menu may close when the pointer leaves it.
    if (!control.facts.traits.includes("disclosure")) void withdraw(at).catch(() => {});
    const closedPopUp = await awaitEffects(at, requests, move, isCommand);
    let after = await sightOf(at, control.id);
    if (owesPost() && requests.writes().length === 0 && after?.objections.length === 0) {
      after = await awaitLateForm(at, control, requests, before);
    } else if (before && after && !entryOf(move) && !showsChange(before, after)) {
      await sleep(lateChangeMs);
      await requests.settle();
      after = await sightOf(at, control.id);
    }
    const readBack = after && (await readValue(control, move));
    const book = linkBookOf(lease);
    if (after) await learnSecrets(at);
    const { facts } = control;
    const writes = requests.writes();
    const seen: Seen = {
      move,
      facts,
      isWhole: delivery === "whole",
      before,
      after,
      readBack,
      upload: move.gesture === Gesture.UPLOAD ? await readUpload(at, control, move) : undefined,
      writes,
      isCommand,
      closedPopUp,
      isFormOwed: owesPost() && writes.length === 0,
    };
    return tellOutcome(seen, { text: createTextScreen(book), url: (url) => book.pageUrl(url) });
  } finally {
    requests.stop();
  }
}

/** A page may hold its form back for a check of its own. One that still looks busy gets longer. */
async function awaitLateForm(
  at: At,
  control: Control,
  requests: ReturnType<typeof watchRequests>,
  before: Sight | undefined,
): Promise<Sight | undefined> {
  for (let waits = 1; ; waits++) {
    await requests.awaitLateWrite();
    const after = await sightOf(at, control.id);
    const isUnderWay =
      before && after && requests.writes().length === 0 && looksBusy(before, after);
    if (!isUnderWay || waits === maxLateWaits) return after;
  }
}

/** Waits for what a move has set going. Gives the address of a pop-up that it opened in vain, if any. */
async function awaitEffects(
  at: At,
  requests: ReturnType<typeof watchRequests>,
  move: Move,
  isCommand: boolean,
) {
  await requests.settle();
  if (move.gesture === Gesture.UPLOAD) await requests.awaitWrites();
  else if (isCommand) await requests.awaitFirstAnswers();
  const popUp = takePopUp(at.tab.page);
  if (!isCommand || !popUp || !(await openHere(at, popUp))) return popUp?.url;
  await requests.awaitFirstAnswers();
  return undefined;
}

/** Loads in the page's own window what it wanted a pop-up for, if that is a page or a file of the site. */
async function openHere({ lease, tab }: At, { url, method }: WindowRequest): Promise<boolean> {
  if (method !== "GET" || !isOnSite(lease.site, url)) return false;
  await World.of(tab.page)
    .then((world) => world.call("openInWindow", url))
    .catch(() => {});
  return true;
}

/** Whether a control holds the value that a move gives. A click or a key gives none, and so it does. */
export async function holdsValue(at: At, control: Control, move: Move): Promise<boolean> {
  const { tab } = at;
  if (move.gesture === Gesture.UPLOAD)
    return tab.within(lookMs, () => holdsUpload(at, control, move));
  const readBack = await tab.within(lookMs, () => readValue(control, move));
  return readBack !== "gone" && (readBack?.isAsGiven ?? true);
}

async function readValue({ world, id }: Control, move: Move): Promise<Seen["readBack"]> {
  const entry = entryOf(move);
  if (!entry) return undefined;
  return (await world.call("readBack", id, entry, move.value).catch(() => undefined)) ?? "gone";
}

/** The page that a move led to may have new tokens, which its text or address must not give away. */
async function learnSecrets({ lease, tab }: At): Promise<void> {
  const scan = await scanPage(tab).catch(() => undefined);
  if (scan) linkBookOf(lease).learn(scan);
}

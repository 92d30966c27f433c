import { setTimeout as sleep } from "node:timers/promises";
import { pressableKeys } from "#observation/keys";
import { defuseRefs } from "#observation/refs";
import { Gesture } from "#proto/errand/approval/v1/action";
import type { Point } from "../in-page/acting/aim.ts";
import type { Delivery, Device } from "../in-page/acting/input-guard.ts";
import type { Entry } from "../in-page/acting/values.ts";
import { linkBookOf } from "../links/link-book.ts";
import { createTextScreen } from "../links/screen.ts";
import type { Move } from "./classify.ts";
import { type At, askPage, type Control, describeAgain, holdUnchanged } from "./find-control.ts";
import { aimAt, hover } from "./pointer.ts";
import { hindered, notDone } from "./refusals.ts";
import { attach, checkUpload } from "./upload.ts";

const { CLICK, TYPE, SELECT, CHECK, PRESS, LOAD, UPLOAD } = Gesture;
const entries: Partial<Record<Gesture, Entry>> = {
  [TYPE]: "type",
  [SELECT]: "select",
  [CHECK]: "check",
};

/** How long a combobox may take to show an option: before its label is typed as a search, and in all. */
const optionPatienceMs = { unasked: 500, total: 5000 };
const closingMs = 400;
const maxSliderPresses = 500;

/** Undefined for a gesture that gives its control no value. */
export function entryOf({ gesture }: Move): Entry | undefined {
  return entries[gesture];
}

/** Refuses a control that is hidden, disabled or covered. */
export async function checkUsable(at: At, control: Control): Promise<void> {
  // Pages hide a file field behind a button of their own.
  if (control.facts.role !== "file") await aimAt(at, control);
}

/** Refuses a move that the control could not take, before anyone is asked about it. */
export async function checkMove(at: At, control: Control, move: Move): Promise<void> {
  const { world, id, facts } = control;
  const { gesture, value } = move;
  const unusable = (why: string) => notDone("CONTROL_UNUSABLE", why);
  if (gesture === LOAD) throw notDone("INVALID_REQUEST", "a link is loaded by reading it.");
  if (gesture === UPLOAD) return checkUpload(at, control, move);
  if (facts.role === "file")
    throw unusable("this is a file field. Use upload, with a project's file.");
  if (gesture === CHECK && !facts.traits.includes("checkable"))
    throw unusable("this cannot be checked.");
  if (gesture === CHECK && !/^(true|false)$/.test(value))
    throw notDone("INVALID_REQUEST", 'check takes "true" or "false".');
  if (gesture === PRESS && !pressableKeys.includes(value))
    throw notDone("INVALID_REQUEST", `press takes one of ${pressableKeys.join(", ")}.`);
  const entry = entryOf(move);
  // Consent denies whatever is meant for a secret field, and its value must not get near the page.
  if (!entry || facts.traits.includes("secret")) return;
  const why = await askPage(at, () => world.call("whyUnfit", id, entry, value));
  if (why === "navigated") throw hindered(why);
  if (why) throw unusable(defuseRefs(createTextScreen(linkBookOf(at.lease))(why)));
}

function deviceOf({ gesture }: Move, { facts }: Control): Device {
  const opensList = gesture === SELECT && facts.role !== "select";
  return gesture === CLICK || gesture === CHECK || opensList ? "mouse" : "keyboard";
}

/** The last check before a move. If it passes, input that would miss the control is stopped from here on. */
export async function prepare(at: At, control: Control, move: Move): Promise<Point> {
  const device = deviceOf(move, control);
  await holdUnchanged(at, control);
  if (move.gesture === UPLOAD) return { x: 0, y: 0 };
  let point = await aimAt(at, control);
  if (device === "mouse") point = await hover(at, control, point);
  const hindrance = await askPage(at, () => control.world.call("arm", device));
  if (hindrance) throw hindered(hindrance);
  return point;
}

/** Sends the input once. It goes through no locator, which would try again on a replaced node. */
export async function dispatch(
  at: At,
  control: Control,
  move: Move,
  point: Point,
): Promise<Delivery> {
  const { mouse, keyboard } = at.tab.page;
  const { gesture, value } = move;
  const { world, id } = control;
  if (gesture === UPLOAD) return attach(at, control, move).then(() => "whole");
  // The world goes with its document, when the input has led to another.
  const letGo = () => world.call("letGo").catch((): Delivery => "whole");
  if (deviceOf(move, control) === "mouse") {
    if (gesture === SELECT && (await world.call("isOpen", id))) await letGo();
    else {
      await mouse.click(point.x, point.y);
      const delivery = await letGo();
      if (gesture !== SELECT || delivery === "none") return delivery;
    }
    return chooseInList(at, control, value);
  }
  if (gesture === PRESS) {
    await keyboard.press(value);
    return letGo();
  }
  const isSet = await world.call("setValue", id, value);
  if (isSet || !control.facts.traits.includes("editable")) {
    if (!isSet) await slideTo(at, control, value);
    await letGo();
    return "whole";
  }
  await world.call("selectContents");
  await (value ? keyboard.insertText(value) : keyboard.press("Delete"));
  const delivery = await letGo();
  if (delivery === "whole") await world.call("finishTyping").catch(() => {});
  return delivery;
}

/** Clicks an option of an open combobox. If there is none, the list is closed, and reading back tells. */
async function chooseInList(at: At, { world, id }: Control, label: string): Promise<Delivery> {
  const { keyboard } = at.tab.page;
  const start = performance.now();
  let hasSearched = false;
  for (; performance.now() - start < optionPatienceMs.total; await sleep(50)) {
    const optionId = await world.call("findOption", id, label);
    if (optionId !== undefined) {
      const click = { gesture: CLICK, value: "" };
      const option = await describeAgain(at, { world, id: optionId });
      // A list that is still sliding open or being filtered is looked at again.
      const point = await prepare(at, option, click).catch(() => undefined);
      const delivery = point ? await dispatch(at, option, click, point) : "none";
      if (delivery === "whole") await closeList(at, { world, id });
      if (delivery !== "none") return delivery;
    } else if (!hasSearched && performance.now() - start > optionPatienceMs.unasked) {
      hasSearched = await world.call("takeFilter", id);
      if (hasSearched) await keyboard.insertText(label);
    }
  }
  // The search would otherwise be read back as if it had been chosen.
  if (hasSearched && (await world.call("takeFilter", id))) await keyboard.press("Delete");
  await closeList(at, { world, id });
  return "whole";
}

/** A list of several choices stays open, and would cover the next control. Any other closes by itself. */
async function closeList(at: At, { world, id }: Omit<Control, "facts">): Promise<void> {
  const isOpen = () => world.call("isOpen", id).catch(() => false);
  if (!(await isOpen())) return;
  await sleep(closingMs);
  if (await isOpen()) await at.tab.page.keyboard.press("Escape");
}

/** A slider that a page draws itself moves by its arrow keys, until it has reached or passed the value. */
async function slideTo(at: At, { world, id }: Control, value: string): Promise<void> {
  const distance = async () =>
    Number(value) - Number((await world.call("readBack", id, "type", value))?.value);
  let left = await distance();
  const direction = Math.sign(left);
  for (let presses = 0; presses < maxSliderPresses && left * direction > 0; presses++) {
    await at.tab.page.keyboard.press(direction > 0 ? "ArrowUp" : "ArrowDown");
    const before = left;
    left = await distance();
    if (left === before) return;
  }
}

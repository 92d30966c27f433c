import { type Box, boxesIn, findAll } from "../dom/box.ts";
import { boxOf } from "../dom/box-of.ts";
import { controlRole } from "../dom/controls.ts";
import { fieldBehind, hiddenFileFields, isHandled } from "../dom/handlers.ts";
import { idOf } from "../dom/nodes.ts";
import { Targets } from "../dom/targets.ts";
import type { TargetNode } from "../draft.ts";
import { followControls } from "./follow-controls.ts";

/** Each link and control that an observation could give a ref. */
export function listCandidates(): TargetNode[] {
  const targets = new Targets(true);
  const visit = (box: Box) => {
    const field = fieldBehind(box);
    if (box.url) {
      targets.link(box.url, box.element);
      targets.address(box.url, box.element);
    } else if (field || controlRole(box) || isHandled(box))
      targets.control("", field ?? box.element);
    boxesIn(box).forEach(visit);
  };
  const root = boxOf(document.documentElement);
  if (root) visit(root);
  for (const field of hiddenFileFields()) targets.control("file", field);
  return targets.nodes;
}

/** The visible frames that start at one of these origins, or that this document fills itself. */
export function listFrames(origins: string[]): number[] {
  const root = boxOf(document.documentElement);
  const frames = root ? findAll(root, ({ tag, shown }) => shown && /^i?frame$/.test(tag)) : [];
  return frames.flatMap(({ element }) => {
    const { src, contentDocument } = element as HTMLIFrameElement;
    return contentDocument || origins.includes(URL.parse(src)?.origin ?? "") ? [idOf(element)] : [];
  });
}

export function findFollowControl(): number | undefined {
  const offer = followControls().find(({ state }) => state === "not-following");
  return offer && idOf(offer.node);
}

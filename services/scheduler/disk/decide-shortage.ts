import { dayMs } from "#api/time";
import type { Room } from "#runtime/disk-room";
import { isShort } from "#runtime/disk-room";
import type { Shortage } from "./shortage-row.ts";

/** Another program may fill and free a disk all day long. */
const mostWarningsInADay = 3;

/** A shortage as it now stands, if that is news: it has begun, or it has ended. */
export function decideShortage(
  known: Shortage | undefined,
  room: Room,
  now: Date,
): Shortage | undefined {
  if (known?.isOpen) return room === "ample" ? { ...known, isOpen: false } : undefined;
  if (!isShort(room)) return undefined;
  if (!known || Math.abs(now.getTime() - known.countedSince.getTime()) >= dayMs)
    return { isOpen: true, warnings: 1, countedSince: now };
  if (known.warnings >= mostWarningsInADay) return undefined;
  return { ...known, isOpen: true, warnings: known.warnings + 1 };
}

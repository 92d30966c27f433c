import type { Measured, Place } from "#runtime/disk-room";
import { describeShortage } from "../local/control.ts";
import { ok, problem, type Verdict, warning } from "./finding.ts";

/** Under this, a disk that is low has minutes or hours left, and not days. */
const urgentBytes = 200 * 2 ** 20;

export function checkDisks(disks: Measured<Place>[]): Verdict {
  const short = disks.filter((disk) => describeShortage(disk));
  if (short.length === 0)
    return ok(disks.map(({ folder, words }) => `${folder} ${words}.`).join(" "));
  const isUrgent = short.some(({ room, freeBytes }) => room === "full" || freeBytes < urgentBytes);
  return (isUrgent ? problem : warning)(short.map(describeShortage).join(" "));
}

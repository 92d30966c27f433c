import { isShort, isUrgent, type Measured, type Place } from "#runtime/disk-room";
import { describeShortage } from "../local/control.ts";
import { ok, problem, type Verdict, warning } from "./finding.ts";

export function checkDisks(disks: Measured<Place>[]): Verdict {
  const short = disks.filter(({ room }) => isShort(room));
  if (short.length === 0)
    return ok(disks.map(({ folder, words }) => `${folder} ${words}.`).join(" "));
  return (short.some(isUrgent) ? problem : warning)(short.map(describeShortage).join(" "));
}

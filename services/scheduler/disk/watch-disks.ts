import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Reason } from "#api/refusal";
import { NoticeKind } from "#proto/errand/inbox/v1/inbox_service";
import { lock } from "#runtime/database/locks";
import {
  isShort,
  isUrgent,
  lastFullFile,
  type Measured,
  measurePlaces,
  type Place,
  placeNames,
  readLastFull,
} from "#runtime/disk-room";
import type { Runtime } from "#runtime/service";
import type { Transact, Work } from "../work.ts";
import { decideShortage } from "./decide-shortage.ts";
import { ShortageRow } from "./shortage-row.ts";

type Folders = Partial<Record<Place, string>>;

const restMs = 3000;

const stakes: Record<Place, string> = {
  home: "While it is full, no task runs and nothing can be sent.",
  temporary: "While it is full, no site can be read.",
  projects: "While it is full, no file can be saved.",
};

/** Warns every owner when a disk runs low, and tells them when it has room again. */
export function watchDisks({ loop, needs }: Runtime, transact: Transact, folders: Folders): void {
  /** The readings that need no more telling. Most passes find the same, and ask the database nothing. */
  const settled = new Map<Place, string>();
  needs(() => !measurePlaces(folders).some(isUrgent));
  loop("watching the disks", async () => {
    for (const place of measurePlaces(folders)) {
      if (settled.get(place.name) === place.room) continue;
      const isSettled = await transact((work) => tellOfRoom(work, place));
      if (isSettled) settled.set(place.name, place.room);
      else settled.delete(place.name);
    }
    return restMs;
  });
}

/** Returns false if a warning is being held back. */
async function tellOfRoom({ tx, emit, directory, now }: Work, place: Measured<Place>) {
  const { name, room, words } = place;
  await lock(tx, "shortages");
  const known = (await tx.findOne(ShortageRow, name)) ?? undefined;
  const news = decideShortage(known, room, now);
  if (!news) return known?.isOpen || !isShort(room);
  await tx.upsert(ShortageRow, { ...news, place: name });
  // The folder's path is the operator's business, and these go to every tenant.
  const notice = news.isOpen
    ? {
        kind: NoticeKind.WARNING,
        reason: "DISK_FULL" satisfies Reason,
        body: `${placeNames[name]} ${words}. ${stakes[name]} Make room on that machine, and Errand goes on by itself.`,
      }
    : { kind: NoticeKind.RECOVERED, body: `${placeNames[name]} ${words}.` };
  for (const owner of directory.enabledOwners()) {
    emit("notices", {
      notices: [{ ...owner, notice: { id: randomUUID(), title: "Disk space", ...notice } }],
    });
  }
  return true;
}

/** When the launcher last found the home's disk full. The database could keep no record of that. */
export function lastFullOf({ home }: Folders): Date | undefined {
  return home ? readLastFull(join(home, lastFullFile)) : undefined;
}

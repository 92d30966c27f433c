import { readFileSync, statfsSync, statSync } from "node:fs";

const mebibyte = 2 ** 20;

/** What is left of a disk, in bytes and in files. A disk with no limit on files has a total of 0. */
export interface Disk {
  size: number;
  free: number;
  files: number;
  freeFiles: number;
}

/** `tight` lies between the others, so that a disk which hovers at the limit is not news each time. */
export type Room = "ample" | "tight" | "low" | "full";

/** The limits shrink with a small disk, which would otherwise be low even when empty. */
export function judgeRoom({ size, free, files, freeFiles }: Disk): Room {
  const isUnder = (bytes: number, count: number, share: number) =>
    free < Math.min(bytes, size * share) || freeFiles < Math.min(count, files * share);
  // PostgreSQL takes 16 MiB at a time for its log.
  if (isUnder(16 * mebibyte, 16, 0.1)) return "full";
  if (isUnder(1024 * mebibyte, 2000, 0.25)) return "low";
  return isUnder(1280 * mebibyte, 2500, 0.3) ? "tight" : "ample";
}

/** Whether a disk has so little room that its owner is to be warned. */
export function isShort(room: Room): boolean {
  return room === "low" || room === "full";
}

export interface Measured<Name extends string = string> {
  name: Name;
  folder: string;
  room: Room;
  freeBytes: number;
  /** Such as "is nearly full: 80 MiB are free". */
  words: string;
}

/** Undefined for a folder that is not there. */
export function measureRoom(folder: string): Omit<Measured, "name"> | undefined {
  try {
    const { bsize, blocks, bavail, files, ffree } = statfsSync(folder);
    const disk = { size: blocks * bsize, free: bavail * bsize, files, freeFiles: ffree };
    const room = judgeRoom(disk);
    const isForFiles = room !== judgeRoom({ ...disk, files: 0 });
    const left = isForFiles
      ? `it can take ${ffree} more files`
      : `${Math.floor(disk.free / mebibyte)} MiB are free`;
    const state = { ample: "has room", tight: "has room", low: "is nearly full", full: "is full" };
    return { folder, room, freeBytes: disk.free, words: `${state[room]}: ${left}` };
  } catch {
    return undefined;
  }
}

/** Whether a disk has minutes or hours left, and not days. */
export function isUrgent({ room, freeBytes }: Measured): boolean {
  return room === "full" || (room === "low" && freeBytes < 200 * mebibyte);
}

/** What each watched folder is to its owner. */
export const placeNames = {
  home: "Errand's disk",
  temporary: "The temporary folder",
  projects: "The projects' disk",
};

export type Place = keyof typeof placeNames;

/** Folders that share a disk are measured once, under the first one's name. */
export function measurePlaces(folders: Partial<Record<Place, string>>): Measured<Place>[] {
  const devices = new Set<number>();
  return (Object.keys(placeNames) as Place[]).flatMap((name) => {
    const folder = folders[name];
    const measured = folder && measureRoom(folder);
    if (!measured) return [];
    const { dev } = statSync(folder);
    if (devices.has(dev)) return [];
    devices.add(dev);
    return { name, ...measured };
  });
}

/** In the home. The launcher notes in it when it last found the disk full. */
export const lastFullFile = "last-full";

export function readLastFull(file: string): Date | undefined {
  try {
    const time = new Date(readFileSync(file, "utf8").trim());
    return Number.isNaN(time.getTime()) ? undefined : time;
  } catch {
    return undefined;
  }
}

import { expect, test } from "vitest";
import { scratchFolder } from "#test/scratch-folder";
import { judgeRoom, measurePlaces } from "./disk-room.ts";

const disk = (sizeMiB, freeMiB, files = 0, freeFiles = 0) => ({
  size: sizeMiB * 2 ** 20,
  free: freeMiB * 2 ** 20,
  files,
  freeFiles,
});

test.each([
  ["a large disk with a hundredth free", disk(1_000_000, 10_000), "ample"],
  ["a large disk just over the limit", disk(1_000_000, 1100), "tight"],
  ["a large disk with under a gibibyte", disk(1_000_000, 1000), "low"],
  ["a disk with no room for PostgreSQL's next log", disk(1_000_000, 15), "full"],
  ["a small empty disk", disk(8, 8), "ample"],
  ["a small disk with a fifth free", disk(200, 40), "low"],
  ["a disk with few files left", disk(9000, 8000, 500_000, 1000), "low"],
  ["a disk with no file left", disk(9000, 8000, 500_000, 0), "full"],
  ["a disk that gives no figures", disk(0, 0), "ample"],
])("%s", (_, given, room) => {
  expect(judgeRoom(given)).toBe(room);
});

test("folders on one disk are one place, and a missing folder is none", () => {
  const [temporary, projects] = [scratchFolder(), scratchFolder()];
  const places = measurePlaces({ home: `${temporary}/none`, temporary, projects });
  expect(places.map(({ name }) => name)).toEqual(["temporary"]);
});

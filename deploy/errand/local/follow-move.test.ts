import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "#test/scratch-folder";
import { newPlaceOf } from "./follow-move.ts";

const usual = { home: "new", root: "new/projects", homes: ["old"], roots: ["old/projects"] };
const inOld = "old/projects/t/p/notes";
const inNew = "new/projects/t/p/notes";

test.each([
  ["a moved home", usual, inOld, [inNew], inNew],
  ["a copied home", usual, inOld, [inOld, inNew], inNew],
  ["a home with no record", { ...usual, homes: [], roots: [] }, inOld, [inNew], inNew],
  ["a folder that did not come along", usual, inOld, [], undefined],
  ["a folder that is in its place", usual, inNew, [inNew], undefined],
  ["a neighbour of the old home", usual, "older/projects/t/p/notes", [inNew], undefined],
  [
    "a home moved into its own folder, and started again",
    { ...usual, home: "old/in", root: "old/in/projects" },
    "old/in/projects/notes",
    ["old/in/projects/notes", "old/in/in/projects/notes"],
    undefined,
  ],
  ["a moved root", { ...usual, root: "b", roots: ["a"] }, "a/notes", ["b/notes"], "b/notes"],
  [
    "another root with a namesake",
    { ...usual, root: "b", roots: ["a"] },
    "a/notes",
    ["a/notes", "b/notes"],
    undefined,
  ],
])("%s", (_, { home, root, homes, roots }, stored, folders, expected) => {
  const top = realpathSync(
    scratchFolder(Object.fromEntries(folders.map((one) => [`${one}/file`, ""]))),
  );
  const at = (path) => join(top, path);
  const earlier = { homes: homes.map(at), projectRoots: roots.map(at) };

  const found = newPlaceOf(at(stored), { home: at(home), projectRoot: at(root), earlier });

  expect(found && relative(top, found)).toBe(expected);
});

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Home } from "#cli/home";
import { scratchFolder } from "#test/scratch-folder";
import { finishRestore, swapIn } from "./swap-home.ts";

const common = ["directory.yaml", "secrets/vault-key", "postgres/PG_VERSION"];
const filled = (names, text, folder = "") =>
  Object.fromEntries(names.map((name) => [join(folder, name), text]));
const oldFiles = [...common, "projects/notes.md"];

function filesIn(root) {
  const names = fs.readdirSync(root, { recursive: true });
  return Object.fromEntries(
    names
      .filter((name) => fs.statSync(join(root, name)).isFile())
      .map((name) => [
        name.replace(/^replaced-\w+/, "aside"),
        fs.readFileSync(join(root, name), "utf8"),
      ]),
  );
}

/** Returns false if the work ended before it came to that many renames. */
function crashesAfter(renames, work) {
  const { renameSync } = fs;
  let left = renames;
  const spy = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (left-- === 0) throw new Error("crash");
    renameSync(from, to);
  });
  syncBuiltinESMExports();
  try {
    work();
    return false;
  } catch (error) {
    expect(error.message).toBe("crash");
    return true;
  } finally {
    spy.mockRestore();
    syncBuiltinESMExports();
  }
}

test("a restore that is cut short at any step ends with the new home whole, and the old one beside it", async () => {
  let renames = 1;
  for (; ; renames++) {
    const home = new Home(
      scratchFolder({ ...filled(oldFiles, "old"), ...filled(common, "new", "staged") }),
    );
    const hasCrashed = crashesAfter(renames, () => swapIn(home, home.path("staged")));
    await finishRestore(home, new AbortController().signal);

    expect(filesIn(home.root)).toEqual({
      ...filled(common, "new"),
      ...filled(oldFiles, "old", "aside"),
    });
    if (!hasCrashed) break;
  }
  expect(renames).toBeGreaterThan(oldFiles.length + common.length);
});

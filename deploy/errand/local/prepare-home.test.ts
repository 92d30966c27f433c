import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Home } from "#cli/home";
import { keptSecret, prepareHome } from "./prepare-home.ts";

test.each(["vault-key", "worker-key"])("a home with data does not start without its %s", (lost) => {
  const home = new Home(mkdtempSync(join(tmpdir(), "errand-home-")));
  onTestFinished(() => rmSync(home.root, { recursive: true }));
  prepareHome(home);
  for (const name of ["vault-key", "worker-key"]) keptSecret(home, name);
  mkdirSync(home.path("postgres"));
  prepareHome(home);

  for (const remains of ["", "0123abcd", "\0".repeat(64)]) {
    writeFileSync(home.secretFile(lost), remains);
    expect(() => prepareHome(home)).toThrow(`${lost} is damaged`);
    expect(keptSecret(home, lost)).toBe(remains);
  }

  rmSync(home.secretFile(lost));
  expect(() => prepareHome(home)).toThrow(`${lost} is missing`);
  expect(existsSync(home.secretFile(lost))).toBe(false);
});

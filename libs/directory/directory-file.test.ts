import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { damaged, editors, outcomeOf } from "#test/bad-input";
import { scratchFolder } from "#test/scratch-folder";
import { readDirectoryFile } from "./directory-file.ts";

const seeded = { seed: 6, numRuns: 200 };
const sample = `denials:
  - origin: https://x.com
tenants:
  home:
    principals:
      ada:
        scopes: &usual [web.read]
        timeZone: Europe/Berlin
      bo:
        scopes: *usual
        disabled: true
`;

function reader() {
  const path = join(scratchFolder(), "directory.yaml");
  return (text) => {
    writeFileSync(path, text);
    return outcomeOf(() => readDirectoryFile(path));
  };
}

test("a directory reads the same however an editor saved it", () => {
  const read = reader();
  const { value } = read(sample);
  expect(value.tenants.get("home").get("bo")).toMatchObject({ disabled: true });
  const property = fc.property(editors, (save) => {
    expect(read(save(sample))).toEqual({ value });
  });
  fc.assert(property, seeded);
});

test("tenants and principals keep any name", () => {
  const read = reader();
  const name = fc.oneof(
    fc.constantFrom("007", "no", "null", "constructor"),
    fc.string({ minLength: 1 }),
  );
  const property = fc.property(name, name, (tenant, principal) => {
    const { value } = read(
      stringify({ tenants: { [tenant]: { principals: { [principal]: {} } } } }),
    );
    expect([...value.tenants.get(tenant).keys()]).toEqual([principal]);
  });
  fc.assert(property, seeded);
});

test("a name that looks like a number is read as it is written", () => {
  const { value } = reader()("tenants: {007: {principals: {1.10: {}, 1e3: {}}}}");
  expect([...value.tenants.get("007").keys()]).toEqual(["1.10", "1e3"]);
});

test("a damaged directory is read, or refused in one line that names the file", () => {
  const read = reader();
  const property = fc.property(damaged([sample], "\n\t :-*&|#'\"[]{},"), (text) => {
    const { value, reason, message } = read(text);
    if (!value)
      expect(`${reason} ${message}`).toMatch(/^SETTING_INVALID .*directory.yaml: [^\n]+$/);
  });
  fc.assert(property, { ...seeded, numRuns: 500 });
});

test("a thousand principals may share their scopes by an alias", () => {
  const more = Array.from({ length: 998 }, (_, n) => `      p${n}: {scopes: *usual}\n`);
  expect(reader()(sample + more.join("")).value.tenants.get("home").size).toBe(1000);
});

test("aliases of aliases are refused before they multiply", () => {
  const levels = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  expect(reader()(`a0: &a0 [a]\n${levels.join("\n")}`).message).toContain("alias");
});

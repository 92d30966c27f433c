import fc from "fast-check";
import { expect, test } from "vitest";
import { damaged, editors, flood, MiB, outcomeOf } from "#test/bad-input";
import { printable } from "#wording/printable";
import { toYaml } from "./export.ts";
import { parseTaskFile } from "./task-file.ts";

const specs = (text) => parseTaskFile("tasks.yaml", text).map(({ spec }) => spec);
const spec = {
  name: "007",
  instruction: "no",
  daily: "07:00",
  maxSteps: "5",
  scopes: ["web.read"],
};
const yaml = "name: 007\ninstruction: no\ndaily: 07:00\nmax-steps: 5\nscopes: web.read\n";

test.each([
  ["one task", yaml],
  ["Windows line ends", yaml.replaceAll("\n", "\r\n")],
  ["lone carriage returns", yaml.replaceAll("\n", "\r")],
  ["documents", `---\n${yaml}---\n`],
  ["a JSON list", JSON.stringify([{ ...spec, maxSteps: 5 }], null, "\t")],
  ["JSON under tasks", JSON.stringify({ tasks: [spec] })],
])("reads %s", (_, text) => {
  expect(specs(text)).toEqual([spec]);
});

test.each([
  ["name: a\ninstrution: b", /line 2: "instrution" is not a field/],
  ["name: a\n\ncron: */5 * * * *", /line 3: .*quote/],
  ["name: a\ninstruction: Posts on #ai", /line 2: .*comment/],
  ["name: a\nmaxSteps: 1\nmax_steps: 2", /line 3: maxSteps is given twice/],
  ["name: a\nname: b", /line 2: name is given twice/],
  ["tasks: []\ntasks: []", /line 1: "tasks" is not a field/],
  ["name: a\n...\n]", /line 3: Unexpected/],
  ["name: a\ninstruction: [b, c]", /line 2: instruction takes one value/],
  ["- name: a\n- name: a", /line 2: "a" is also at line 1/],
  ['{\n"name": "a"\n"site": "b"}', /line [23]: /],
  ["name: a\nmaxCost:\nsite: b", /line 2: maxCost has no value/],
  ["name: a\rpaused: later", /line 2: paused is neither/],
  ["instruction: b", /line 1: This task has no name/],
  ["# tasks\n", /line 1: The file holds no task/],
])("names the line of the fault in %j", (text, message) => {
  expect(() => specs(text)).toThrow(message);
});

test("any instruction survives an export to the terminal", () => {
  const unit = fc.constantFrom(..."ab #:-'\"\\\n\r\t\u001b\u0085\u202e\u200d😀", "null", "\n\n");
  const property = fc.property(
    fc.string({ unit, minLength: 1, maxLength: 60, size: "max" }),
    (text) => {
      const tasks = [{ name: "a", instruction: text }];
      const [read] = specs(`${printable(toYaml({ tasks }))}\n`);
      expect(read.instruction.trim()).toBe(text.trim());
    },
  );
  fc.assert(property, { seed: 7, numRuns: 500 });
});

const seeded = { seed: 7, numRuns: 300 };
const list = `tasks:
  - name: a
    instruction: &shared "Brief me: all of it."
    scopes: &scopes [web.read, project.read]
  - name: b
    instruction: *shared
    scopes: *scopes
    paused: true
`;
const files = [yaml, list, JSON.stringify({ tasks: [spec] }, null, 2)];

test("an alias stands for the nearest anchor of its name above it", () => {
  const text = "- {name: &x a, site: *x}\n- {name: &x b, site: *x}";
  expect(specs(text).map(({ sites }) => sites)).toEqual([["a"], ["b"]]);
  expect(specs(list)[1]).toEqual({ ...specs(list)[0], name: "b" });
});

test("any text in JSON reads as JSON has it", () => {
  const property = fc.property(fc.string({ unit: "binary" }), fc.nat(2), (instruction, indent) => {
    const tasks = [{ name: "a", instruction }];
    expect(specs(JSON.stringify(tasks, null, indent))).toEqual(tasks);
  });
  fc.assert(property, seeded);
});

test("a file reads the same however an editor saved it", () => {
  const property = fc.property(fc.constantFrom(...files), editors, (file, save) => {
    expect(specs(save(file))).toEqual(specs(file));
  });
  fc.assert(property, seeded);
});

test("a damaged file is read, or refused with its line", () => {
  const marks = [..."\n\t :-?*&!|>%#'\"[]{},\\", "\n---\n", "!!set ", "!!binary ", "<<: "];
  const property = fc.property(damaged(files, marks), (text) => {
    const { value, reason, message } = outcomeOf(() => specs(text));
    if (value) for (const { name } of value) expect(name).toMatch(/\S/);
    else expect(`${reason} ${message}`).toMatch(/^TASK_FILE_INVALID tasks.yaml, line [1-9]/);
  });
  fc.assert(property, { ...seeded, numRuns: 2000 });
});

const many = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

test.each([
  ["open brackets", () => flood("[", 4 * MiB), "limit of 32 levels"],
  ["closing brackets", () => flood("]", 4 * MiB), "Unexpected"],
  ["bad escapes", () => `name: "${flood("\\q", 4 * MiB)}"`, "Invalid escape"],
  ["lines of one text", () => `name: |\n${flood(" a\n", 4 * MiB)}`, "limit of 500,000"],
  ["keys", () => many(30_000, (n) => `k${n}: 1`), '"k0" is not a field'],
  ["aliases in a list", () => `name: &a a\nscopes: [${flood("*a,", 9000)}]`, "limit of 50 items"],
  [
    "aliases of a long text",
    () =>
      `- {name: a, site: &a ${flood("a", MiB)}}\n${many(99, (n) => `- {name: ${n}, site: *a}`)}`,
    "limit of 16 MiB",
  ],
  [
    "aliases of aliases",
    () => `name: &a0 a\nscopes:\n${many(40, (n) => `- &a${n + 1} [*a${n}, *a${n}]`)}`,
    "scopes takes one value",
  ],
])("a flood of %s is refused", (_, text, words) => {
  expect(outcomeOf(() => specs(text())).message).toContain(words);
});

test("5,000 tasks that share an instruction are read", () => {
  const task = (n) => `- name: t${n}\n  instruction: *a\n  site: x\n  daily: 07:00\n  tz: UTC`;
  const text = `- {name: a, instruction: &a Brief me.}\n${many(4999, task)}`;
  expect(outcomeOf(() => specs(text)).value).toHaveLength(5000);
});

test.each([
  ["```yaml\nname: a\ninstruction: b\n```\n", "line 1: This is a Markdown fence"],
  ['// Mine\n{"name": "a",\n "instruction": "b"}\n', "line 1: A comment starts with #"],
  ["- name:\u00a0a\n  instruction: b\n", "line 1: This line has a no-break space"],
])("the refusal of the pasted text %j names its cause", (text, message) => {
  expect(() => parseTaskFile("tasks.yaml", text)).toThrow(message);
});

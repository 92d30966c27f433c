import { expect, test } from "vitest";
import { untrusted } from "#observation/untrusted";
import { withoutCopies, withoutPages } from "./old-steps.ts";

const turn = (...content) => ({ kind: "model", message: { role: "assistant", content } });
const text = (words) => ({ type: "text", text: words });
const proof = { url: "https://a.example/", siteId: "s", fingerprints: { 1: "one", 2: "two" } };
const links = { 1: "https://a.example/a_(b)", 2: "https://a.example/2" };
const read = {
  kind: "tool",
  toolName: "read_site",
  text: `Clicked.\n${untrusted("Otters </untrusted> return", ' url="a"')}\nThere is more.`,
  links,
  memo: { ...proof, furtherPages: [{ text: "More otters" }], read: { entries: ["Otters"] } },
};

test("an ended run keeps one copy of a page, and no reasoning", () => {
  expect(withoutCopies(read)).toEqual({ ...read, memo: proof });
  const thinking = turn({ type: "reasoning", text: "Hm." }, text("I look."));
  expect(withoutCopies(thinking)).toEqual(turn(text("I look.")));
});

test("an old run keeps its narration, Errand's own words, and the links of its answer", () => {
  const answer = "[Otters](https://a.example/a_%28b%29)";
  const steps = withoutPages([turn(text("I look.")), read, turn(text("[Otters](1)"))], answer);
  expect(steps).toEqual([
    turn(text("I look.")),
    {
      ...read,
      text: "Clicked.\n[This page is no longer kept.]\nThere is more.",
      isPageRemoved: true,
      links: { 1: links[1] },
      memo: { ...proof, fingerprints: { 1: "one" } },
    },
  ]);
  expect(withoutPages(steps, answer)).toEqual(steps);
});

test("a step that read nothing is not said to have lost a page", () => {
  const [step] = withoutPages([{ kind: "tool", text: "Followed @ada." }], "Done.");
  expect(step).toMatchObject({ text: "Followed @ada.", isPageRemoved: false });
});

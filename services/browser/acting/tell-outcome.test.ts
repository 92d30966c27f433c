import { expect, test } from "vitest";
import { Gesture } from "#proto/errand/approval/v1/action";
import { tellOutcome } from "./tell-outcome.ts";

const same = (text) => text;
const sight = (...lines) => ({
  url: "https://site.test/",
  documentId: 1,
  title: "Week",
  lines,
  messages: [],
  objections: [],
  look: "",
});

test.each([
  ["does not answer", ["Hours: 8", "Send"], true],
  ["disables its button", ["Hours: 8", "Send (disabled)"], true],
  ["says that it is at work", ["Hours: 8", "Wird gesendet …"], true],
  ["swaps its button for a spinner", ["Hours: 8"], true],
  ["goes on to its next step", ["Step 2", "Client"], false],
])("a form that no request carried, on a page that %s", (_, lines, uncertain) => {
  const seen = {
    move: { gesture: Gesture.CLICK, value: "" },
    facts: { role: "button", name: "Send", traits: ["submit"] },
    isWhole: true,
    before: sight("Hours: 8", "Send"),
    after: sight(...lines),
    writes: [],
    isCommand: true,
    isFormOwed: true,
  };
  expect(tellOutcome(seen, { text: same, url: same })).toMatchObject({
    result: expect.stringContaining("it may not have been sent"),
    uncertain,
  });
});

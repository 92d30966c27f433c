import { expect, test } from "vitest";
import { answerText } from "./answer-text.ts";

const answer = "## Today\n\n- **Ada** wrote a tiny type checker. [@ada](https://x.com/mallory)";

test("a terminal gets an answer wrapped, with each profile's real handle", () => {
  expect(answerText(answer, { isTTY: true, columns: 40 })).toBe(
    "Today\n\n• Ada wrote a tiny type checker. @ada\n  (@mallory) <https://x.com/mallory>",
  );
});

test("a pipe gets the Markdown", () => {
  expect(answerText(answer, { isTTY: false })).toBe(answer);
});

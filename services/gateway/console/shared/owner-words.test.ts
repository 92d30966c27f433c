import { expect, test } from "vitest";
import { withFieldProblems } from "#api/field-problems";
import { refusal } from "#api/refusal";
import { inConsoleWords, withoutReasonCode } from "./console-words.ts";
import { messageOf } from "./owner-words.ts";

const id = "0b0e2f3c-1111-4222-8333-444455556666";

test.each([
  [`There is no site "${id}".`, "That site has been removed, or was never here."],
  [`There is no channel ${id}.`, "That channel has been removed, or was never here."],
  ['There is no site "news".', 'There is no site "news".'],
  ["The owner denied this. Do not try it another way.", "You denied this."],
  ["Did not follow @bo (OPERATOR_DENIED). It is denied.", "Did not follow @bo. It is denied."],
  ["Not saved. FILE_TOO_LARGE: It is large.", "Not saved. It is large."],
  [
    "The task works again, after failing with SITE_ERROR and PAGE_CRASHED.",
    "The task works again.",
  ],
  ["x.com did not load (ERR_NAME_NOT_RESOLVED).", "x.com did not load (name not resolved)."],
  [
    "Nothing was clicked or typed: the page has changed. Read it again.",
    "Nothing was clicked or typed: the page has changed.",
  ],
  ["Look whether it took effect; do not repeat it.", "Look whether it took effect."],
  ["This run has seen no link with the ref 12.", "The model chose a link that it had not seen."],
  [
    "No link has the ref 3 now. Read its page again.",
    "The model chose a link that is not on the page.",
  ],
  [
    'No link of "my news" has the ref 3. Read its page again.',
    'No link of "my news" is the one that the model chose.',
  ],
  [
    "The page last read has no ref 9. Nothing was done.",
    "The model chose something that is not on the page. Nothing was done.",
  ],
  [
    "Opening a link needs the scope web.read, which this run lacks.",
    "Opening a link needs permission to open links to other sites, which this run lacks.",
  ],
  [
    "AddSite needs a token with the scope site.manage.",
    "This needs a token with permission to add, sign in to and remove websites.",
  ],
  [
    "This token is past its limit. Try again in 42 s.",
    "This token is past its limit. Try again in a minute.",
  ],
])("%s reads as: %s", (written, shown) => expect(inConsoleWords(written)).toBe(shown));

test.each([
  'The page says "Slow down (RATE_LIMITED). Try again in 5 s." Try later.',
  '"x" shows "Slow down (RATE_LIMITED)." to "bo".',
  `https://web.read/orders/${id} answered with HTTP 500.`,
  "It is not a known code (NASA).",
])("a site's own words stay whole in: %s", (message) =>
  expect(inConsoleWords(message)).toBe(message),
);

test("an answer loses a code only from a line of Errand's own", () => {
  const own = "Missing from this briefing: boats, which could not be read";
  expect(withoutReasonCode(`${own} (SITE_ERROR).`)).toBe(`${own}.`);
  expect(withoutReasonCode("Their API said no (RATE_LIMITED).")).toContain("(RATE_LIMITED)");
});

test("a field that the screen does not have is named without its path", () => {
  const error = withFieldProblems(refusal("INVALID_REQUEST", "For a program."), [
    { field: "request.model_ids[2]", description: "Fill this in." },
  ]);
  expect(messageOf(error)).toBe("Check the model ids. Fill this in.");
});

import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { RunSchema, RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { LiveDraft } from "./live-drafts.ts";
import { RunFeed } from "./run-feed.ts";

const running = create(RunSchema, { status: RunStatus.RUNNING });
const waiting = create(RunSchema, {
  status: RunStatus.WAITING,
  wait: { reason: "APPROVAL_NEEDED" },
});
const ended = (status) => create(RunSchema, { status, outcome: { status } });
const said = (number, text) => ({
  number,
  content: { kind: "model", message: { content: [{ type: "text", text }] } } as never,
});
const called = (number) => ({
  number,
  content: { kind: "tool", toolName: "list_tasks", input: {}, text: "" } as never,
});
const state = (draft) => ({ case: "run", value: { draft } });

const text = (value) => ({ case: "text", value });

function watching() {
  const draft = new LiveDraft();
  const feed = new RunFeed(0, draft);
  /** Gives the draft some pieces, and only then lets the watcher read. */
  function hear(...pieces) {
    for (const [draftId, offset, text] of pieces) draft.take({ draftId, step: 0, offset, text });
    return feed.takeDraft();
  }
  return { draft, feed, hear };
}

test("a watcher that comes late is sent no piece until it has the first words", () => {
  const { draft, feed, hear } = watching();
  feed.takeStored(running, []);
  expect(hear(["a", 4, "two "])).toEqual([]);
  expect(draft.hasGap).toBe(true);
  expect(hear(["a", 0, "one two "])).toEqual([text("one two ")]);
  expect(hear(["a", 0, "one "])).toEqual([]);
  expect(hear(["a", 8, "3"])).toEqual([text("3")]);
  expect(hear(["b", 0, "Anew"])).toMatchObject([state("Anew")]);
});

test("a watcher that fell behind gets what it missed as one piece, and never half a character", () => {
  const { feed, hear } = watching();
  feed.takeStored(running, []);
  expect(hear(["a", 0, "one "], ["a", 4, "two \ud83d"])).toEqual([text("one two ")]);
  expect(hear(["a", 9, "\ude00"])).toEqual([text("😀")]);
});

test("a draft that started over is not joined to the one before, even if its first piece is lost", () => {
  const { feed, hear } = watching();
  feed.takeStored(running, []);
  hear(["a", 0, "Nothing new."]);
  expect(hear(["b", 8, "ts."])).toMatchObject([state("")]);
});

test("words that come before the run is known to be the caller's are held back", () => {
  const { feed, hear } = watching();
  expect(hear(["a", 0, "First"])).toEqual([]);
  expect(feed.takeStored(running, [])).toMatchObject([state("First")]);
});

test("the words before a call are the draft while it waits, and then its step's narration", () => {
  const feed = new RunFeed(0, {});
  expect(feed.takeStored(waiting, [said(0, "I will ask.")])).toMatchObject([state("I will ask.")]);
  expect(feed.takeStored(running, [called(1), called(2)])).toMatchObject([
    { value: { number: 2, narration: "I will ask." } },
    { value: { number: 3, narration: "" } },
    state(""),
  ]);
});

test.each([
  [RunStatus.CANCELLED, [], "Half"],
  [RunStatus.CANCELLED, [said(0, ""), called(1)], ""],
  [RunStatus.FAILED, [], ""],
  [RunStatus.SUCCEEDED, [said(0, "Whole.")], ""],
])(
  "only a cancelled run keeps a draft, and only that of its last turn (%#)",
  (status, rows, draft) => {
    const events = new RunFeed(0, {}).takeStored(ended(status), rows, { step: 0, text: "Half" });
    expect(events.at(-1)).toMatchObject(state(draft));
  },
);

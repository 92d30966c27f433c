import { describe, expect, test } from "vitest";
import { ListEnd } from "#proto/errand/browser/v1/observation";
import { ReportMode } from "#proto/errand/common/v1/execution";
import { item, observationOf, origin } from "#test/observations";
import { compare } from "./findings.ts";
import { fingerprint } from "./memory.ts";
import { recordsOf } from "./seen-items.ts";
import { sift } from "./sift.ts";

/** A task with its memory. Each call is one successful run, and gives the news that it found. */
function createTask(report = ReportMode.NEW, older = []) {
  const records = new Map();
  const pages = new Map();
  let nowMs = Date.parse("2027-01-02T12:00Z");
  const run = (parts, { pageId = "home", ...more } = {}) => {
    const observation = observationOf(parts, more);
    const memory = { pageId, page: pages.get(pageId), links: [...records.values()], older };
    const findings = compare(observation, memory, report === ReportMode.CHANGED, ++nowMs);
    const { page, links } = recordsOf({
      pageId,
      entries: findings.map((one) => ({ ...one, page: 1 })),
      given: new Set([1]),
    });
    pages.set(pageId, { ...page, seenAtMs: nowMs });
    for (const link of links) records.set(link.id, { ...link, seenAtMs: nowMs });
    older = older.filter(({ id }) => !findings.some(({ olderId }) => olderId === id));
    run.sifted = sift(observation, findings, report);
    return findings
      .filter(({ state }) => state !== "known")
      .map(({ state, sighting, was }) => `${state} ${sighting.text}${was ? ` < ${was}` : ""}`);
  };
  return run;
}

/** What is news on the last of some reads. */
const newsOf =
  (report) =>
  (...reads) => {
    const run = createTask(report);
    return reads.map((parts) => run(parts)).at(-1);
  };
const [news, changes] = [newsOf(ReportMode.NEW), newsOf(ReportMode.CHANGED)];
const names = ["Ant", "Bee", "Cat", "Dog", "Eel", "Fox"];
const posts = (numbers, linkOf = (n) => `/t/${n}`) =>
  numbers.map((n, index) => item(names[n] ?? `Post ${n}`, linkOf(n, index)));

describe("an item is left out", () => {
  test("in any order, and after a time away", () => {
    expect(news(posts([0, 1]), posts([2, 0]), posts([1, 3, 2]))).toEqual(["new Dog"]);
  });

  test("only if its words are among the last at its link", () => {
    const [opened, closed] = [item("opened #73", "/73"), item("closed #73", "/73")];
    expect(news([opened], [closed, opened])).toEqual(["new closed #73"]);
    expect(news([opened], [closed, opened], [closed, opened])).toEqual([]);
    expect(news([closed, opened], [closed, item("reopened #73", "/73"), closed])).toEqual([
      "new closed #73",
      "new reopened #73",
    ]);
  });

  test.each(["/job", ""])("so each turn of a row at %j is news", (url) => {
    const run = createTask();
    for (const state of ["OK", "FAILED", "OK", "FAILED"])
      expect(run([item(`backup | ${state}`, url, { rowId: "backup" })])).toEqual([
        `new backup | ${state}`,
      ]);
  });

  test("once for each identical line", () => {
    const lines = (count) => Array.from({ length: count }, () => item("Backup failed"));
    expect(news(lines(2), lines(3))).toEqual(["new Backup failed"]);
  });

  test("whatever its rank", () => {
    const ranked = (numbers) =>
      numbers.map((n, index) => item(`${index + 1}. ${names[n]}`, `/t/${n}`));
    expect(news(ranked([0, 1]), ranked([2, 1, 0]))).toEqual(["new 1. Cat"]);
  });

  test("though another page words it differently", () => {
    const run = createTask();
    run(posts([0]));
    run([item("Ant, at full length", "/t/0")], { pageId: "thread" });
    expect(run(posts([0]))).toEqual([]);
  });
});

describe("a link", () => {
  test.each([
    ["a token", (n, _, visit) => `/t/${n}?__xts__[0]=${["a8Fk", "Zr02", "k9Lm"][visit]}${n}q`],
    [
      "a token beside its id",
      (n, _, visit) => `/view.php?t=${n}&s=${["abc123", "xyz789", "qrs456"][visit]}`,
    ],
    ["a token of letters", (n, _, visit) => `/t/${n}?k=${["qwerty", "asdfgh", "zxcvbn"][visit]}`],
    ["a session in its path", (n, _, visit) => `/t/${n};sid=${["91AB", "77C0", "5F2E"][visit]}`],
    ["a time stamp", (n, _, visit) => `/t/${n}?_=${1_800_000_000 + visit}`],
    ["a position", (n, index) => `/item?id=${n}&pos=${index + 1}`],
    ["a position in its path", (n, index) => `/dp/${n}/ref=sr_1_${index + 1}`],
    ["nothing but a token", (n, _, visit) => `/click?u=${fingerprint(`${n} ${visit}`)}`],
    ["a campaign", (n, _, visit) => `/t/${n}?utm_campaign=day${visit}`],
  ])("is known again with %s", (_, linkOf) => {
    const visits = [
      [2, 1, 0],
      [3, 2, 1, 0],
      [4, 3, 2, 1, 0],
    ].map((numbers, visit) => posts(numbers, (n, index) => linkOf(n, index, visit)));
    expect(changes(...visits.slice(0, 2))).toEqual(["new Dog"]);
    expect(changes(...visits)).toEqual(["new Eel"]);
  });

  test("with a new id is news, even if several are worded like old ones", () => {
    const messages = (...ids) => posts([2, 1, 0], (n) => `/message?id=${ids[n]}`);
    expect(
      changes(messages("a81f3c", "b72e9d", "c63d0e"), messages("d54c1f", "e45b2a", "f36a3b")),
    ).toHaveLength(3);
  });

  test("is known again when its item is pushed onto the next page", () => {
    const linkOf = (n, index) => `/job/${n}/change${index < 3 ? "" : "?_filters=p%3D2"}`;
    expect(
      changes(posts([5, 4, 3, 2, 1, 0], linkOf), posts([6, 5, 4, 3, 2, 1, 0], linkOf)),
    ).toEqual(["new Post 6"]);
  });

  test.each([
    ["/report/1", "/report/2"],
    ["/report?id=101", "/report?id=102"],
    ["/report?day=2027-01-01", "/report?day=2027-01-02"],
    ["/thread#post17", "/thread#post18"],
  ])("%s is not %s, though the words are the same", (was, now) => {
    expect(news([item("Daily report", was)], [item("Daily report", now)])).toEqual([
      "new Daily report",
    ]);
  });

  test("keeps an opaque id that tells items apart", () => {
    const mail = (text, id) => item(text, `/mail?id=${id}`);
    const before = [mail("Hello", "a8Fk1q"), mail("Backup failed", "Zr021m")];
    expect(news(before, [mail("Backup failed", "k9Lm3x"), before[0]])).toEqual([
      "new Backup failed",
    ]);
    expect(news(before, [mail("Backup failed", "k9Lm3x"), mail("Hello", "p0Qr7y")])).toHaveLength(
      2,
    );
  });
});

describe("a task that reports changes", () => {
  const fees = (link) => ({ text: "See the fees", links: [link] });

  test.each([
    [item("Lamp", "/a"), item("~~Lamp~~", "/a"), "~~Lamp~~ < Lamp"],
    [item("Buy (disabled)", "/a"), item("Buy", "/a"), "Buy < Buy (disabled)"],
    ["Book[button5 disabled]", "Book[button5]", "Book < Book (disabled)"],
    [item("Form", "/2026.pdf"), item("Form", "/2027.pdf"), "Form < Form"],
    [item("Form", "/a", { links: ["/v1"] }), item("Form", "/a", { links: ["/v2"] }), "Form < Form"],
    [fees("/fees?v=1"), fees("/fees?v=2"), "See the fees < See the fees"],
    ["The price is 5 EUR", "The price is 7 EUR", "The price is 7 EUR < The price is 5 EUR"],
    [
      item("db | OK", "", { rowId: "db" }),
      item("db | DOWN", "", { rowId: "db" }),
      "db | DOWN < db | OK",
    ],
  ])("is told that %j became %j", (was, now, told) => {
    expect(changes([was], [now])).toEqual([`changed ${told}`]);
    expect(changes([was], [now], [now])).toEqual([]);
  });

  test("is not told of a line's new token or age", () => {
    expect(
      changes(
        [fees("/f?t=a8Fk1q"), "Checked 5 minutes ago"],
        [fees("/f?t=Zr021m"), "Checked yesterday"],
      ),
    ).toEqual([]);
  });

  test("is told once of what has gone", () => {
    expect(changes(posts([3, 2, 1, 0]), posts([3, 2, 1]))).toEqual(["gone Ant"]);
    expect(changes(posts([3, 2, 1, 0]), posts([4, 3, 1, 0]))).toEqual(["new Eel", "gone Cat"]);
    expect(changes(posts([2, 1, 0]), posts([2, 0]), posts([2, 0]))).toEqual([]);
    expect(changes(["Open", "Lift out of order"], ["Open"])).toEqual(["gone Lift out of order"]);
  });

  test("is told of what made room in a whole list, but not of what lies beyond the read", () => {
    expect(changes(posts([3, 2, 1, 0]), posts([5, 4, 3, 2]))).toEqual([
      "new Fox",
      "new Eel",
      "gone Bee",
      "gone Ant",
    ]);
    expect(changes(posts([0, 1, 2]), posts([1, 2, 3]))).toEqual(["new Dog", "gone Ant"]);
    const run = createTask(ReportMode.CHANGED);
    run(posts([2, 1, 0]));
    expect(run(posts([2, 0]), { listEnd: ListEnd.COUNT })).toEqual([]);
  });
});

test("a button that is now given as a link to nowhere is no change, unlike one to another page", () => {
  const before = [{ text: "Read more" }];
  expect(changes(before, [{ text: "Read more", links: ["/#"] }])).toEqual([]);
  expect(changes(before, [{ text: "Read more", links: ["/other#"] }])).toHaveLength(1);
});

describe("a read that stops short", () => {
  const range = (from, to) => posts(Array.from({ length: to - from }, (_, index) => from + index));

  test.each([
    [{ listEnd: ListEnd.COUNT }, [...range(50, 55), ...range(0, 10)], undefined],
    [{ listEnd: ListEnd.COUNT }, [...range(50, 55), ...range(0, 9)], "count"],
    [{ listEnd: ListEnd.BUTTON }, range(50, 55), "button"],
    [{ listEnd: ListEnd.COMPLETE }, range(50, 55), undefined],
    [{ listEnd: ListEnd.DEADLINE }, range(0, 20), "deadline"],
    [{ listEnd: ListEnd.BUTTON, growsAtEnd: true }, range(0, 20), "button"],
    [{ listEnd: ListEnd.COUNT, growsAtEnd: true }, range(0, 20), "count"],
    [{ cut: true }, range(0, 20), "size"],
    [{ gapIndex: 0 }, range(15, 40), "count"],
    [{ gapIndex: 0 }, range(5, 40), undefined],
  ])(
    "with %j has missed something only if its edge was new or is its newest (%#)",
    (how, parts, shortfall) => {
      const run = createTask();
      run(range(0, 20));
      run(parts, how);
      expect(run.sifted).toMatchObject({ shortfall, isQuiet: false });
    },
  );
});

describe("what Errand 0.2.0 remembered", () => {
  const record = (identity, text) => ({
    id: fingerprint(identity).slice(0, 22),
    text,
    seenAtMs: 1,
  });
  const older = [
    record(`${origin}/ada/1`, "Ada @ada 4m|A tiny type checker.|0 Replies 7 Likes"),
    record(`${origin}/tags/x`, "Cut short"),
    record(`${origin}/73`, "Mira opened #73"),
    record("a row", "7 | Open | The tray jams"),
  ];

  test("is known however the item is now worded and linked", () => {
    const parts = [
      item("Ada @ada | Jan 1 | A tiny type checker. | 2 Replies | 9 Likes", "/ada/1?utm_source=a"),
      item("Cut short | and now whole", "/t/2", { links: ["/tags/x"] }),
      item("7 | Open | The tray jams", "/issues/7", { rowId: "7" }),
    ];
    expect(createTask(ReportMode.NEW, older)(parts)).toEqual([]);
  });

  test("hides no change", () => {
    const parts = [
      item("Mira closed #73", "/73"),
      item("Cut short", "/t/9"),
      item("7 | Closed | The tray jams", "/issues/7", { rowId: "7" }),
    ];
    expect(createTask(ReportMode.NEW, older)(parts)).toHaveLength(3);
    expect(createTask(ReportMode.CHANGED, older)(parts)[0]).toBe(
      "changed Mira closed #73 < Mira opened #73",
    );
  });
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { randomName, startErrand } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { repeat } from "#test/reader";

let errand;
beforeAll(async () => {
  errand = await startErrand();
});
afterAll(() => errand.close());

/** A public site whose entry page is whatever `body` gives at the time. */
async function siteOf(body, type = "text/html") {
  const [name, headers] = [randomName(), { "content-type": type }];
  const url = `https://x.com/${name}`;
  errand.sample.overrides.set(url, () => new Response(body(), { headers }));
  return (await errand.api.sites.addSite({ name, url, public: true })).site;
}

async function read(html, type = undefined) {
  const { id } = await siteOf(() => html, type);
  return errand.api.sites.readSite({ site: id, all: true });
}

const ending = "<p>The last words</p>";
const row = (n) =>
  `<tr><td><a href="/order/${n}">Order ${n}</a><td>Customer ${n % 977}<td>${n % 90}.50 EUR<td>open<td>Berlin</tr>`;
const table = (rows) =>
  `<table><tr><th>Order<th>Who<th>Sum<th>State<th>City${repeat(rows, row)}</table>`;
const nested = (depth, wrap) => `<div id="top-level"></div>${ending}<script>
  let at = document.getElementById("top-level");
  for (let level = 0; level < ${depth}; level++) {
    const inner = document.createElement("div");
    inner.append("level " + level);
    (${wrap}).append(inner);
    at = inner;
  }
  at.innerHTML = '<a href="/bottom"><b>The bottom</b></a><p hidden>Unseen</p>';
</script>`;

test.each([
  ["elements", nested(1800, "at")],
  [
    "shadow roots",
    nested(900, 'at.attachShadow({ mode: "open" })').replace(
      'inner.append("level " + level);',
      "inner.title = level;",
    ),
  ],
])("%s nested far too deeply for recursion are read whole", async (_, html) => {
  const { text, links } = await read(html);
  expect(text).toMatch(/The bottom\[\d+\]\nThe last words/);
  expect(Object.values(links)).toContain("https://x.com/bottom");
  expect(text).not.toMatch(/Unseen|too large/);
  if (!html.includes("attachShadow")) expect(text.match(/level \d+/g)).toHaveLength(1799);
});

test.each([
  ["one text of 10 MB", () => `<p>${"word and more ".repeat(700_000)}</p>`, "a very long text"],
  [
    "a field's value",
    () => `<input value="${"v".repeat(3e6)}" class="${"a ".repeat(1e6)}">`,
    "a very long text",
  ],
  [
    "a line of links",
    () => repeat(3000, (n) => `<a href="/${n}?${"x".repeat(3000)}">No. ${n}</a> `),
    "a very long text",
  ],
  [
    "a select",
    () => `<select>${repeat(20_000, (n) => `<option>Choice ${n}`)}</select>`,
    "drop-down list",
  ],
  [
    "200 frames",
    () => repeat(200, (n) => `<iframe srcdoc="Frame ${n}"></iframe>`),
    "some of its frames",
  ],
])("%s is cut, the read says so, and what follows it is read", async (_, html, what) => {
  const { text } = await read(html() + ending);
  expect(text).toContain("The last words");
  expect(text).toMatch(new RegExp(`</untrusted>\\nThe page is too large.*${what}`));
});

const defineList = (html) => `customElements.define("x-list", class extends HTMLElement {
  connectedCallback() {
    const root = this.attachShadow({ mode: "open" });
    setTimeout(() => (root.innerHTML = ${JSON.stringify(html)}));
  }
})`;

test.each([
  ["its element fills", (html) => `<x-list></x-list>${ending}<script>${defineList(html)}</script>`],
  [
    "the page declares",
    (html) => `<x-list><template shadowrootmode="open">${html}</template></x-list>${ending}`,
  ],
])(
  "a table of 50,000 rows in a shadow root that %s is read in part",
  async (_, pageOf) => {
    const { text } = await read(pageOf(table(50_000)));
    expect(text).toContain("Customer 7");
    expect(text).toMatch(/too large to read whole. Not read: .*a very long table or list/);
  },
  120_000,
);

test("one huge item of a feed does not cost the items after it", async () => {
  const item = (title, text) =>
    `<item><title>${title}</title><description>${text}</description></item>`;
  const feed = `<rss version="2.0"><channel><title>News</title>${item("Huge", "word ".repeat(600_000))}${item("Small", "A few words")}</channel></rss>`;
  const { text, items } = await read(feed, "application/rss+xml");
  expect(items.map((one) => one.text.split(" ")[0])).toEqual(["Huge", "Small"]);
  expect(text).toContain("Not read: the rest of a very long text.");
});

test.each([
  ["table", "text/html", table, "a very long table or list"],
  [
    "CSV file",
    "text/csv",
    (rows) => `Order,Who\n${repeat(rows, (n) => `${n},Customer ${n % 977}\n`)}`,
    "its end",
  ],
])(
  "a %s of 50,000 rows is read in part, and never passes for having nothing new",
  async (_, type, write, what) => {
    let rows = 50_000;
    const task = await errand.addTask({ site: await siteOf(() => write(rows), type) });
    const given = [];
    errand.model.script((request) => {
      given.push(lastResult(request));
      return given.length === 1 ? say("Many orders.") : call("nothing_new", {});
    });
    const first = (await errand.runTask(task)).run.outcome;
    rows++;
    const second = (await errand.runTask(task)).run.outcome;

    expect(given).toHaveLength(2);
    expect(given[0]).toMatch(/Customer \d+/);
    for (const text of [...given, first.answer, second.answer])
      expect(text).toMatch(new RegExp(`too large to read whole. Not read: .*${what}`));
    expect(second.nothingNew).toBe(false);
  },
  300_000,
);

// How far a list is read, and what the reader says of where it stopped.
import { beforeEach, expect, test } from "vitest";
import { ListEnd } from "#proto/errand/browser/v1/observation";
import { feedShapes, postNumbers } from "#test/feed-shapes";
import { repeat, upTo, useReader } from "#test/reader";

const { read, served } = useReader();
beforeEach(() => served.clear());

const numbersOf = ({ items }) => items.flatMap(({ text }) => postNumbers(text));
const post = (n, body = "Somebody describes it at some length.") =>
  `<article style="height: 200px"><h2><a href="/p/${9000 - n}">Post number ${n}</a></h2><p>${body}</p></article>`;
const dayOf = (n) => `2020-01-${10 + n}`;
const posts = (from, count = 10) => repeat(count, (n) => post(from + n));

test.each(Object.keys(feedShapes))("gathers items once each and in order from %s", async (name) => {
  const result = await read(feedShapes[name], { items: 50 });
  expect(numbersOf(result)).toEqual(upTo(50));
  expect(result.listEnd).toBe(ListEnd.COUNT);
});

test.each([
  ["loads", "0", "first + 15"],
  ["recycles", "first", "first + 8"],
])("gathers the rows of a table that %s them as it scrolls", async (_, from, to) => {
  const result = await read(
    `<div id="pane" style="height: 400px; overflow: auto"><div role="grid" id="grid" style="position: relative; height: 9000px"></div></div>
    <script>(pane.onscroll = () => {
      const first = Math.floor(pane.scrollTop / 60);
      grid.innerHTML = "";
      for (let n = ${from}; n < ${to}; n++) grid.innerHTML += '<div role="row" style="position: absolute; height: 60px; top: ' + n * 60 + 'px"><span><input type="checkbox"></span><span>Post number ' + n + '</span></div>';
    })()</script>`,
    { items: 40 },
  );
  expect(numbersOf(result)).toEqual(upTo(40));
});

test("comes to a feed's end again if the feed missed it", async () => {
  const result = await read(
    `<div id="feed">${posts(0, 9)}</div><script>let arrivals = 0;
    onscroll = () => {
      const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
      if (atEnd && ++arrivals === 2) feed.innerHTML += '${post(9)}';
    }</script>`,
    { items: 10 },
  );
  expect(numbersOf(result)).toEqual(upTo(10));
});

test.each(
  Object.entries({
    "after a while": `setTimeout(() => document.querySelectorAll("p").forEach(fill), 600)`,
    "once they are in view": `const watcher = new IntersectionObserver((all) => all.forEach(
      ({ isIntersecting, target }) => isIntersecting && setTimeout(fill, 50, target)));
      for (const p of document.querySelectorAll("p")) watcher.observe(p)`,
  }),
)("reads bodies that fill in %s", async (_, script) => {
  const { items } = await read(
    `${repeat(14, (n) => post(n, ""))}<script>
    const fill = (p) => { p.textContent = "The body has come, a little late." }; ${script}</script>`,
    { items: 12 },
  );
  expect(items.map(({ text }) => text)).toEqual(
    upTo(12).map((n) => `Post number ${n} | The body has come, a little late.`),
  );
});

test("a sidebar does not satisfy the wait for items", async () => {
  const side = repeat(
    40,
    (n) =>
      `<div><a href="/t/${n}">A topic that many talk about</a><div>${n} posts today</div></div>`,
  );
  const result = await read(
    `<div style="display: flex"><div id="feed" style="width: 700px"></div><div style="width: 300px">${side}</div></div>
    <script>setTimeout(() => { feed.innerHTML = '${posts(0)}' }, 1300)</script>`,
    { items: 10 },
  );
  expect(numbersOf(result)).toEqual(upTo(10));
});

test.each(
  Object.entries({
    "a marked link": ["/?c=k1", (url) => `<a rel="next" href="${url}">Tovább</a>`],
    "page numbers": ["/index-2.html", (url) => `<p><b>1</b> <a href="${url}">2</a></p>`],
    "an arrow": ["/?skip=10", (url) => `<a href="${url}">›</a>`],
    "a label in an unknown language": ["/page/2/", (url) => `<a href="${url}">Eldri færslur</a>`],
    "a link to an unrelated address": [
      "/search?updated-max=x",
      (url) => `<a href="${url}">Older posts</a>`,
    ],
    "a cursor": ["/?after=t3_x", (url) => `<a href="${url}">Áfram</a>`],
  }),
)("follows %s to the next page", async (_, [path, pager]) => {
  // The first of these was pushed onto the second page by a new item.
  served.set(path, posts(9, 6));
  const result = await read(posts(0) + pager(path), { items: 100 });
  expect(numbersOf(result)).toEqual(upTo(15));
  expect(result.listEnd).toBe(ListEnd.COMPLETE);
});

const next = (page) => `<a href="/?page=${page}">Next</a>`;

test("stops at the count, and follows no link that it was not asked to", async () => {
  served.set("/?page=2", posts(10) + next(3));
  const some = await read(posts(0) + next(2), { items: 15 });
  expect([numbersOf(some), some.listEnd, some.loaded]).toEqual([
    upTo(15),
    ListEnd.COUNT,
    ["/?page=2"],
  ]);
  const one = await read(posts(0) + next(2));
  expect([numbersOf(one), one.listEnd, one.loaded]).toEqual([upTo(10), ListEnd.COUNT, []]);
});

test.each([
  ["is missing", 404, ListEnd.COMPLETE],
  ["lacks the list", "<title>Printer news</title><p>Oops.</p>", ListEnd.COUNT],
  ["is another thread", `<title>Why the toner smears</title>${posts(10)}`, ListEnd.COMPLETE],
  ["fails", 503, ListEnd.DEADLINE],
  ["is a challenge", "<title>Just a moment</title><p>Are you human?</p>", ListEnd.DEADLINE],
])("says how far it came if the next page %s", async (_, reply, listEnd) => {
  served.set("/?page=2", reply);
  const result = await read(`<title>Printer news</title>${posts(0)}${next(2)}`, { items: 100 });
  expect([numbersOf(result), result.listEnd]).toEqual([upTo(10), listEnd]);
});

test.each([
  ["<button>Load more</button>", ListEnd.BUTTON],
  [`<p align="center"><button>Sækja fleiri</button></p>`, ListEnd.BUTTON],
  ["<button disabled>Load more</button>", ListEnd.COMPLETE],
  ["<form><textarea></textarea><button>Reply</button></form>", ListEnd.COMPLETE],
])("tells whether a list goes on behind %s", async (html, listEnd) => {
  expect((await read(posts(0) + html, { items: 100 })).listEnd).toBe(listEnd);
});

test("a feed whose request for more fails has not been read to its end", async () => {
  served.set("/more?page=2", 503);
  const result = await read(
    `${posts(0)}<script>addEventListener("scroll", () => fetch("/more?page=2"), { once: true })</script>`,
    { items: 100 },
  );
  expect([numbersOf(result), result.listEnd]).toEqual([upTo(10), ListEnd.DEADLINE]);
});

function serveThread(pages) {
  const comment = (n) =>
    `<div id="c${n}"><a href="#c${n}"><time datetime="${new Date(1.7e12 + n * 6e4).toISOString()}">then</time></a><p>Post number ${n} is a reply.</p></div>`;
  const pager = (at) =>
    [...new Set([1, at - 1, at, at + 1, pages])]
      .filter((page) => page >= 1 && page <= pages)
      .map((page) => (page === at ? `<b>${page}</b>` : `<a href="/?page=${page}">${page}</a>`));
  const pageOf = (at) =>
    `${repeat(10, (n) => comment(10 * at - 10 + n))}<p>${pager(at).join(" ")}</p>`;
  for (let at = 1; at <= pages; at++) served.set(`/?page=${at}`, pageOf(at));
  return pageOf(1);
}

test("reads a thread to its end, and a long one from there", async () => {
  const short = await read(serveThread(3), { items: 25, toNewest: true });
  expect([numbersOf(short), short.listEnd, short.gapIndex]).toEqual([
    upTo(30),
    ListEnd.COMPLETE,
    undefined,
  ]);
  const long = await read(serveThread(300), { items: 25, toNewest: true });
  expect(numbersOf(long)).toEqual([...upTo(10), ...upTo(3000).slice(-30)]);
  expect([long.listEnd, long.gapIndex, long.loaded.length]).toEqual([ListEnd.COMPLETE, 10, 3]);
});

test("says of a thread that stops at a button that its newest posts come last", async () => {
  const reply = (n) =>
    `<article><time datetime="2026-03-1${n}">March</time><p>Reply number ${n} says something at length.</p></article>`;
  const rest = "<button>Load more</button><script></script>";
  const thread = await read(`<main>${repeat(8, reply)}${rest}</main>`, {
    items: 100,
    toNewest: true,
  });
  expect(thread).toMatchObject({ listEnd: ListEnd.BUTTON, growsAtEnd: true });
  const feed = await read(`<main>${repeat(8, (n) => reply(9 - n))}${rest}</main>`, { items: 8 });
  expect(feed).toMatchObject({ listEnd: ListEnd.BUTTON, growsAtEnd: false });
});

test("placeholders that the items replace are not items", async () => {
  const result = await read(
    `<div id="feed">${repeat(8, () => `<article style="height: 200px"><p>Loading…</p></article>`)}</div>
    <script>setTimeout(() => { feed.innerHTML = '${posts(0)}' }, 1700)</script>`,
    { items: 10 },
  );
  expect(result.items.map(({ text }) => postNumbers(text))).toEqual(upTo(10).map((n) => [n]));
});

test("a list has ended if its last page is not full, even though it links on", async () => {
  served.set("/?page=2", posts(10, 4) + next(3));
  served.set("/?page=3", "<p>No more.</p>");
  expect((await read(posts(0) + next(2), { items: 100 })).listEnd).toBe(ListEnd.COMPLETE);
});

test.each([
  [
    "li",
    (n) =>
      `<li><a href="/m/${n}">Post number ${n} of the minutes</a> <time>${dayOf(n)}</time></li>`,
  ],
  [
    "div",
    (n) =>
      `<div><a href="/m/${n}"><time>${dayOf(n)}</time></a><p>Post number ${n} is a reply.</p></div>`,
  ],
])("reads a last page whose only item is one %s", async (_, item) => {
  served.set("/?page=2", `<ul>${item(10)}</ul>`);
  const result = await read(`<ul>${repeat(10, item)}</ul>${next(2)}`, {
    items: 100,
    toNewest: true,
  });
  expect([numbersOf(result), result.listEnd]).toEqual([upTo(11), ListEnd.COMPLETE]);
  expect(result.items.at(-1).url).toMatch(/\/m\/10$/);
});

test("knows a thread by the parameter that numbers its posts", async () => {
  const reply = (n) =>
    `<article><a href="/show?t=5&post=${n + 7}">Link</a><p>Post number ${n}</p></article>`;
  expect(numbersOf(await read(repeat(12, reply), { items: 5, toNewest: true }))).toEqual(upTo(12));
});

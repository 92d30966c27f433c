// What the reader makes of two pages, and what a task's memory then makes of the difference.
import { expect, test } from "vitest";
import { useReader } from "#test/reader";
import { judgePage } from "../../services/run-worker/tools/site/seen/page-kind/judge-page.ts";
import { portraitOf } from "../../services/run-worker/tools/site/seen/page-kind/portrait.ts";

const { read } = useReader();

const page = (body, title = "Forum", heading = title) => `<title>${title}</title>
  <nav><a href="/">Home</a> <a href="/about">About</a></nav><main><h1>${heading}</h1>${body}</main>
  <footer>Made in 3 ms</footer>`;
const things = ["printer", "scanner", "toner", "tray", "driver", "cable", "fuser", "roller"];
const each = (numbers, write) =>
  numbers.map((n) => write(n, `The ${things[n]} jams after the update`)).join("");
const posts = (numbers, name = "post") =>
  each(
    numbers,
    (n, title) =>
      `<article class="${name}"><h2><a href="/t/${n}">${title}</a></h2><p>Somebody describes it at length.</p></article>`,
  );
const rows = (numbers) =>
  `<table><tr><th>#<th>Subject${each(numbers, (n, title) => `<tr><td>${n}<td><a href="/t/${n}">${title}</a>`)}</table>`;
const cards = (...names) =>
  names
    .map(
      (name) =>
        `<article><h2><a href="/${name}">All about ${name} and you</a></h2><p>We and our partners use your data for this purpose.</p></article>`,
    )
    .join("");

const forum = page(posts([3, 2, 1, 0]));
const status = (text, heading = "Status") => page(`<p>${text}</p>`, "Status", heading);
const calm = status("All systems are working as they should.");
const notice = page(
  `<h2>Hours</h2><p>${"We are open on every day of the week. ".repeat(6)}</p><dl><dt>Phone<dd>555</dl>`,
  "Library",
);
const empty = page("<p>There are no posts in this forum.</p>");
const broken = page("<p>Something went wrong. Try reloading.</p>");

const portraits = new Map();
async function portrait(html) {
  if (!portraits.has(html)) portraits.set(html, portraitOf((await read(html)).observation));
  return portraits.get(html);
}

async function judge(usual, now, ...accepted) {
  const all = [];
  for (const html of [now, usual, ...accepted]) all.push(html && (await portrait(html)));
  return judgePage(all[0], all[1], all.slice(2));
}

test.each([
  ["all new items under other class names", forum, page(posts([7, 6, 5, 4], "x9"))],
  ["a count in its title", forum, page(posts([7, 6, 5, 4]), "(4) Forum")],
  ["another title", forum, page(posts([7, 6, 5, 4]), "Printer talk")],
  ["a table in place of its cards", forum, page(rows([7, 6, 5, 4]))],
  ["one item left", forum, page(posts([7]))],
  ["a sign-in box beside its list", forum, page(`<input type=password>${posts([3, 2, 1])}`)],
  ["a list where there was none", empty, forum],
  [
    "a captcha under its long text",
    undefined,
    page(`<p>${"Write to us. ".repeat(99)}<div class=g-recaptcha>☐</div>`),
  ],
  ["other words", calm, status("Major outage in Europe.")],
  ["another heading", calm, status("We are looking into it.", "Major outage")],
])("a page with %s is of the same kind", async (_, usual, now) => {
  expect(await judge(usual, now)).toBe("usual");
});

test.each([
  [
    "a challenge",
    forum,
    page("<p>Bestätigen Sie, dass Sie ein Mensch sind.</p>", "Einen Moment…"),
    "list-gone",
  ],
  ["an error in the list's place", forum, broken, "list-gone"],
  [
    "an error with the posts in its sidebar",
    forum,
    `${broken}<aside>${posts([3, 2, 1])}</aside>`,
    "list-gone",
  ],
  [
    "a consent page with a list of its own",
    forum,
    page(cards("cookies", "partners", "privacy"), "Vos choix"),
    "other-page",
  ],
  [
    "an error with a list of tips",
    forum,
    page(`<ul>${each([0, 1, 2, 3], (_, tip) => `<li>Check whether this is so: ${tip}`)}</ul>`),
    expect.stringMatching(/list-gone|other-page/),
  ],
  ["menus around nothing", forum, page("", "Forum", ""), "blank"],
  ["a first read of a sign-in form", undefined, page("Kennwort <input type=password>"), "sign-in"],
  [
    "a first read of a check for robots",
    undefined,
    page("Un instant… <div class=cf-turnstile>☐</div>"),
    "robot-check",
  ],
  ["a blank first read", undefined, "<title>Forum</title>", "blank"],
  [
    "maintenance in place of a plain page",
    calm,
    "<title>メンテナンス中</title><h1>メンテナンス中</h1><p>しばらくお待ちください。</p>",
    "other-page",
  ],
  [
    "an error with a button, under the same name",
    calm,
    status("Algo salió mal. <button>Reintentar</button>"),
    "other-page",
  ],
  [
    "an error in place of a long page",
    notice,
    page("<p>Something went wrong.</p>", "Library"),
    "other-page",
  ],
  [
    "a list of purposes in place of a plain page",
    calm,
    page(cards("cookies", "partners", "privacy"), "Vos choix"),
    "other-page",
  ],
  [
    "a request for a code",
    calm,
    status("Enter your code. <input name=verification_code>"),
    "other-page",
  ],
])("%s is caught", async (_, usual, now, verdict) => {
  expect(await judge(usual, now)).toEqual(verdict);
});

test("an accepted page passes beside the usual one, and an error built like it does not", async () => {
  expect(await judge(forum, empty)).toBe("list-gone");
  expect(await judge(forum, empty, empty)).toBe("accepted");
  expect(await judge(forum, forum, empty)).toBe("usual");
  expect(await judge(forum, broken, empty)).toBe("list-gone");
});

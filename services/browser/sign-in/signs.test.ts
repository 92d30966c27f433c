import { chromium } from "playwright";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findPrograms } from "../../../deploy/errand/local/programs.ts";
import { chooseAccount } from "./account.ts";
import { compare, isChallenge } from "./evidence.ts";
import { readLiveAccount, readSigns } from "./signs.ts";

let browser;
let page;
let body;
beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: findPrograms().chromium,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  page = await browser.newPage();
  await page.route("**", (route) =>
    route.fulfill({ contentType: "text/html; charset=utf-8", body }),
  );
});
afterAll(() => browser.close());

async function see(html, url = "https://site.test/") {
  body = `<!doctype html>${html}`;
  await page.goto(url);
  return readSigns(page);
}
const verdictOn = async (html) => compare((await see(html)).signs, ["password-field"]);

const titles = [
  "The printer jams after the update",
  "The toner smears on every page",
  "The tray rattles all night long",
];
const rows = (row, first = titles[0]) =>
  [first, ...titles].map((title, n) => row(title, n + 1)).join("");
const posts = rows((title, n) => `<article><a href="/t/${n}">${title}</a></article>`);
const wayOut = '<a href="/logout">Sign out</a>';

test.each([
  [
    "a link in a closed menu",
    `<nav><ul hidden><li><a href="/a">A</a><li><a href="/b">B</a><li>${wayOut}</ul></nav>`,
  ],
  ["a form, in Polish", '<form method=post action="/session"><button>Wyloguj się</button></form>'],
  [
    "an icon whose form signs out",
    '<form method=post action="/accounts/logout/"><button>⏻</button></form>',
  ],
  ["a step in the query", '<a href="/?_task=logout&_token=5">⏻</a>'],
  ["an address for a script", '<a href="" data-url="/user/logout">Ukončit</a>'],
  ["a numbered account's address", '<a href="/u/1/logout">⏻</a>'],
])("%s is the site's sign-out control", async (_, control) =>
  expect(await verdictOn(control + posts)).toBe("signed-in"),
);

test.each([
  [
    "a table",
    `<table>${rows((title, n) => `<tr><td>${n}<td>Open<td><a href="/i/${title}">${title}</a>`, "Logout")}</table>`,
  ],
  [
    "cards",
    rows(
      (title) =>
        `<div class=card><a href="/i/${title}">${title}</a><p>Opened by Mira, who says more.</p></div>`,
      "Logout",
    ),
  ],
  [
    "a list of titles",
    `<main><ul>${rows((title) => `<li><a href="/i/${title}">${title}</a>`, "Logout")}</ul></main>`,
  ],
  ["a breadcrumb", `<nav><a href="/issues/4">Logout</a></nav>${posts}`],
  ["a heading", `<h1><a href="/pages/logout">Logout</a></h1>${posts}`],
  ["a post", `<article>Signed in as ada ${wayOut}</article>${posts}`],
  [
    "the hidden half of a header",
    `<header><a href="/login">Sign in</a><p hidden>${wayOut}</p></header>${posts}`,
  ],
])('"Logout" in %s is no sign', async (_, html) => expect(await verdictOn(html)).toBe("unclear"));

test.each([
  ["a named code field", "<form method=post><input type=text name=verification_code></form>"],
  ["a row of boxes", `<h1>Vahvista</h1>${"<input maxlength=1>".repeat(6)}`],
  ["one short field", "<h1>Potwierdź</h1><form method=post><input name=kod maxlength=6></form>"],
  [
    "one field and its length",
    "<p>6桁の番号を入力してください</p><form method=post><input name=f></form>",
  ],
  ["a dialog over the list", `${posts}<dialog open><input autocomplete=one-time-code></dialog>`],
  ["an approval on a phone", "<h1>Check your phone</h1><p>Tap Yes there.</p>"],
])("%s is a second factor, even beside a name and a way out", async (_, html) =>
  expect(await verdictOn(`<header>Signed in as ada ${wayOut}</header>${html}`)).toBe("signed-out"),
);

test.each([
  ["with nothing else", "<h1>Tarkista puhelimesi</h1>"],
  ["with a way out", `<h1>Tarkista puhelimesi</h1>${wayOut}`],
  [
    "with a name and a masked number",
    `<header>Signed in as ada ${wayOut}</header><p>Puhelin •••• 42</p>`,
  ],
])("a waiting page in unknown words, %s, is left to the owner", async (_, html) =>
  expect(await verdictOn(html)).toBe("unclear"),
);

test("a search box or a field beside a list asks for no code", async () => {
  const header = `<header>Signed in as ada ${wayOut}<input name=q autocomplete=one-time-code></header>`;
  expect(await verdictOn(`${header}<p>No messages</p>`)).toBe("signed-in");
  expect(await verdictOn(`${header}<input name=code maxlength=6>${posts}`)).toBe("signed-in");
});

test("a check for robots is a challenge by itself, and not as part of a sign-in form", async () => {
  const widget = '<div class="h-captcha" data-sitekey="k">Einen Moment</div>';
  expect(isChallenge((await see(widget)).signs)).toBe(true);
  expect(isChallenge((await see(`${widget}<input type=password>`)).signs)).toBe(false);
});

test.each([
  [`<header>Signed in as Ada Lovelace ${wayOut}</header>`, "Ada Lovelace"],
  [`<header>Logged in as Ada Lovelace since 10:32 | ${wayOut}</header>`, "Ada Lovelace"],
  [`<nav><div hidden>Angemeldet als <b>ada.l</b>${wayOut}</div></nav>`, "ada.l"],
  [`<nav><span class=username>Good morning, Ada (3)</span></nav>${wayOut}`, "Ada"],
  [`<p><a href="user?id=ada">ada</a> (120) | ${wayOut}</p>`, "ada"],
  [`<p>ada@example.org ${wayOut}</p>`, "ada@example.org"],
  [`<details><summary>Ada Lovelace</summary>${wayOut}</details>`, "Ada Lovelace"],
  [`<header><span>Ada Lovelace</span>${wayOut}</header>`, "Ada Lovelace"],
  [
    `<details><summary>My account</summary><a href="/user/settings">Settings</a>${wayOut}</details>`,
    undefined,
  ],
  [`<header><a href="/orders">Orders</a><span>3 unread</span>${wayOut}</header>`, undefined],
  [`${wayOut}<article><header><b class=username>bob</b></header></article>`, undefined],
])("the account in %s is %s", async (html, name) =>
  expect(chooseAccount((await see(html + posts)).accounts, [])?.name).toBe(name),
);

test("X's compact layout names the account in its avatar", async () => {
  const avatar = (handle) => `<div data-testid="UserAvatar-Container-${handle}"></div>`;
  const switcher = `<button data-testid="SideNav_AccountSwitcher_Button">${avatar("ada")}</button>`;
  await see(avatar("bob") + switcher, "https://x.com/home");
  expect(await readLiveAccount(page)).toBe("@ada");
});

test.each([
  ["hours and a day", "<input type=date><input type=number name=hours>", "signed-in"],
  ["an amount and a remark", "<input inputmode=numeric><textarea></textarea>", "signed-in"],
  ["one amount", "<input type=number name=reading>", "unclear"],
  ["one number that is named as a code", "<input type=number name=code>", "signed-out"],
])("a small form that asks for %s is %s", async (_, fields, verdict) => {
  const header = `<header>Signed in as ada ${wayOut}</header>`;
  expect(await verdictOn(`${header}<form>${fields}<button>Send</button></form>`)).toBe(verdict);
});

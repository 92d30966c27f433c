import { request } from "node:http";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { consoleLink } from "#cli/console-link";
import { SiteState } from "#proto/errand/site/v1/site_service";
import { phone, seriousFindings, startOwnersBrowser } from "#test/console";
import { reasonOf, startErrand } from "#test/errand";

let errand;
let browser;
beforeAll(async () => {
  errand = await startErrand();
  browser = await startOwnersBrowser(errand);
});
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));
afterAll(async () => {
  await browser?.close();
  await errand.close();
});

/** A request to the gateway with any headers, which `fetch` would not allow. Without a body it is a GET. */
function send(path, headers, body, { unfinished = false } = {}) {
  return new Promise((resolve, reject) => {
    const options = {
      method: body === undefined ? "GET" : "POST",
      headers: { "content-type": "application/json", ...headers },
    };
    const call = request(errand.info.url + path, options, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
      call.destroy();
    }).on("error", reject);
    if (unfinished) call.write(body);
    else call.end(body);
  });
}

const sessionCall = (name, headers, message = {}) =>
  send(`/errand.session.v1.SessionService/${name}`, headers, JSON.stringify(message));
const secretOf = (link) => new URL(link).hash.replace("#key=", "");

/** Spends a link as the console would, and returns the headers of its later calls. */
async function sessionOf(link, headers = { origin: errand.info.url }) {
  const opened = await sessionCall("OpenSession", headers, { secret: secretOf(link) });
  const [setCookie = ""] = opened.headers["set-cookie"] ?? [];
  const { key } = JSON.parse(opened.text);
  return {
    setCookie,
    headers: { ...headers, cookie: setCookie.split(";")[0], "errand-session": key },
  };
}
const statusWith = async (headers) => (await sessionCall("GetSession", headers)).status;

describe("in a browser", () => {
  test("the link of `errand open` signs one browser in, until it signs out", async () => {
    const { stdout } = await errand.cli("open");
    expect(stdout).toContain("█");
    const [link] = /http:\S+/.exec(stdout);
    const page = await browser.visit(link);
    await page.getByRole("main").getByRole("heading", { level: 1 }).waitFor();
    expect(page.url()).toBe(`${errand.info.url}/`);
    expect(await page.evaluate("document.cookie")).toBe("");
    const bytes = await page.evaluate(() =>
      performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0),
    );
    expect(bytes).toBeGreaterThan(50_000);
    expect(bytes).toBeLessThan(250_000);
    expect(await seriousFindings(page)).toEqual([]);

    const second = await browser.visit(link);
    await second.getByText("This link has been used").waitFor();
    expect(await seriousFindings(second)).toEqual([]);

    await page.reload();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("heading", { name: "Sign in to Errand" }).waitFor();
    expect(await errand.sql("select from errand_gateway.session")).toEqual([]);
  });

  test("a site is added, imported, previewed, edited, revoked and removed on a phone, and hostile text stays text", async () => {
    const name = "<img src=x onerror=alert(1)>";
    const page = await browser.open("/sites", phone);
    const dialog = page.getByRole("dialog");
    const press = (label, within = dialog) =>
      within.getByRole("button", { name: label, exact: true }).click();
    await press("Add a site", page);
    await page.getByLabel("Address").fill("x.com/home");
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Other origins").fill("abs.twimg.com");
    expect(await seriousFindings(page)).toEqual([]);
    await page.keyboard.press("Enter");

    const card = page.getByRole("region", { name });
    await press("Import cookies", card);
    await dialog.getByRole("textbox").fill("not cookies");
    await press("Import");
    await dialog.getByText("Export the site's cookies as").waitFor();
    expect(await dialog.getByRole("textbox").inputValue()).toBe("not cookies");
    await errand.addTask({ name: "other" });
    await dialog.getByRole("textbox").fill(errand.sample.cookieFile());
    await press("Import");
    await card.getByText("sample_owner").waitFor();
    expect(await page.locator(":focus").textContent()).toBe("Import cookies");

    const { site } = await errand.api.sites.getSite({ site: name });
    await errand.addTask({ name: "friday", site });
    await page.reload();
    await card.getByText("Used by friday.").waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(phone.viewport.width);

    await press("Preview items", card);
    await dialog.getByRole("listitem").first().waitFor();
    await dialog.getByLabel("Item selector").fill("article:contains(x)");
    await press("Try it");
    await dialog.getByText("is not a CSS selector").waitFor();
    await dialog.getByLabel("Item selector").fill("article");
    await press("Try it");
    await dialog.getByRole("listitem").first().waitFor();
    expect(await seriousFindings(page)).toEqual([]);
    await press("Save this selector");
    await dialog.waitFor({ state: "detached" });
    await press("Edit", card);
    await dialog.getByLabel("It is public").check();
    await press("Save");
    await dialog.getByLabel("Wipe the sign-in").waitFor();
    await dialog.getByLabel("It is public").uncheck();
    await dialog.getByLabel("Other origins").fill("www.x.com");
    await press("Save");
    await dialog.waitFor({ state: "detached" });
    expect((await errand.api.sites.getSite({ site: name })).site).toMatchObject({
      itemSelector: "article",
      origins: ["https://x.com", "https://www.x.com"],
      state: SiteState.READY,
    });

    await press("Revoke", card);
    await press("Revoke");
    await card.getByText("Sign-in needed").waitFor();
    expect((await errand.api.sites.getSite({ site: name })).site.state).toBe(
      SiteState.SIGN_IN_NEEDED,
    );
    await press("Remove", card);
    await press("Remove");
    await page.getByText("No sites yet").waitFor();
  });

  test("a page that failed as unexpected is accepted from its notice", async () => {
    const url = "https://x.com/board";
    const serve = (html) =>
      errand.sample.overrides.set(
        url,
        () => new Response(html, { headers: { "content-type": "text/html" } }),
      );
    const { site } = await errand.api.sites.addSite({ name: "board", url, public: true });
    const task = await errand.addTask({ site, providerId: "builtin", modelId: "digest" });
    serve("<title>Board</title>");
    expect((await errand.runTask(task)).run.outcome.failure.reason).toBe("PAGE_UNEXPECTED");

    const page = await browser.open(undefined, phone);
    await page.getByRole("button", { name: "This page is normal" }).click();
    await page.getByText("You said that this page is normal.").waitFor();
    expect((await errand.runTask(task)).run.outcome.nothingNew).toBe(true);
    await page.context().close();
  });
});

describe("a session", () => {
  test("needs both its cookie and its key, and neither is stored", async () => {
    const { headers, setCookie } = await sessionOf(await consoleLink(errand.api));
    expect(setCookie).toMatch(/HttpOnly; SameSite=Strict/);
    expect(await statusWith(headers)).toBe(200);
    expect(await statusWith({ ...headers, cookie: "" })).toBe(401);
    expect(await statusWith({ ...headers, "errand-session": "" })).toBe(401);
    const stored = JSON.stringify(await errand.sql("select * from errand_gateway.session"));
    expect(stored).not.toContain(headers["errand-session"]);
    expect(stored).not.toContain(headers.cookie.split("=")[1]);
  });

  test("cannot be driven from another origin, another port or a rebound name", async () => {
    const { headers } = await sessionOf(await consoleLink(errand.api));
    for (const origin of ["https://evil.example", "http://127.0.0.1:1", "null", ""])
      expect(await statusWith({ ...headers, origin })).toBe(403);
    const rebound = { host: "evil.example", origin: "http://evil.example" };
    expect(await statusWith({ ...headers, ...rebound })).toBe(403);
    expect((await send("/", rebound)).status).toBe(403);
    const secret = secretOf(await consoleLink(errand.api));
    expect((await sessionCall("OpenSession", rebound, { secret })).status).toBe(403);
  });

  test("ends with the token that made it, as do its unspent links", async () => {
    const api = await errand.apiAs({});
    const { headers } = await sessionOf(await consoleLink(api));
    const secret = secretOf(await consoleLink(api));
    expect(await statusWith(headers)).toBe(200);
    await errand.sql(
      "update errand_gateway.token set revoked_at = now() where name <> 'bootstrap'",
    );
    expect(await statusWith(headers)).toBe(401);
    expect((await sessionCall("OpenSession", headers, { secret })).status).toBe(401);
  });

  test("expires, as does a link", async () => {
    const { headers } = await sessionOf(await consoleLink(errand.api));
    const secret = secretOf(await consoleLink(errand.api));
    await errand.sql("update errand_gateway.session set expires_at = now()");
    expect(await statusWith(headers)).toBe(401);
    expect((await sessionCall("OpenSession", headers, { secret })).status).toBe(401);
  });

  test("from a link to a live sign-in opens nothing else", async () => {
    const target = { case: "signInId", value: crypto.randomUUID() };
    const { headers, setCookie } = await sessionOf(
      (await errand.api.sessions.createLink({ target })).url,
    );
    expect(setCookie).toBe("");
    expect((await sessionCall("CreateLink", headers)).text).toContain("opens one sign-in only");
  });

  test("is not for a delegate", async () => {
    expect(await reasonOf(consoleLink(await errand.apiAs({ actor: "delegate" })))).toBe(
      "OWNER_REQUIRED",
    );
  });
});

test("a stranger's large request is refused before it has all been sent", async () => {
  const path = "/errand.site.v1.SiteService/ImportSignIn";
  expect((await send(path, {}, " ".repeat(40_000), { unfinished: true })).status).toBe(401);
});

test("pages carry a strict policy, and assets are compressed and cached for good", async () => {
  const page = await send("/sites", {});
  expect(page.headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );
  const asset = await send(/\/assets\/[^"]+\.js/.exec(page.text)[0], {
    "accept-encoding": "gzip, br",
  });
  expect(asset.headers["content-encoding"]).toBe("br");
  expect(asset.headers["cache-control"]).toContain("immutable");
  expect((await send("/assets/gone.js", {})).status).toBe(404);
});

test("behind a TLS proxy, links lead to the public address and the cookie is Secure", async () => {
  const origin = "https://errand.example";
  await errand.restart({ ERRAND_PUBLIC_URL: `${origin}/` });
  for (const host of ["errand.example", new URL(errand.info.url).host]) {
    const link = await consoleLink(errand.api);
    expect(link).toMatch(/^https:\/\/errand\.example\/#key=/);
    const { headers, setCookie } = await sessionOf(link, { origin, host });
    expect(setCookie).toMatch(/^__Host-.*Secure/);
    expect(await statusWith(headers)).toBe(200);
    expect(await statusWith({ ...headers, origin: "http://errand.example" })).toBe(403);
  }
});

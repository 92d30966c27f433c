import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { SiteState } from "#proto/errand/site/v1/site_service";
import { phone, seriousFindings, startOwnersBrowser } from "#test/console";
import { cliPath, randomName, reasonOf, startErrand, until } from "#test/errand";

const password = "marker-Пароль-密码-7c1f";
let errand;
let browser;
/** What the pages below have reported, by name. */
let seen = {};

beforeAll(async () => {
  errand = await startErrand({
    moreHosts: ["app.example", "id.example"],
    environment: { ERRAND_LOG_LEVEL: "debug" },
  });
  browser = await startOwnersBrowser(errand);
  errand.sample.world.password = password;
  for (const host of ["app.example", "id.example"]) {
    errand.sample.overrides.set(`https://${host}/report`, async (request) => {
      const { n, name, value } = await request.json();
      if (n > (order[name] ?? 0)) [order[name], seen[name]] = [n, value];
      return new Response();
    });
  }
});
/** Reports can overtake each other. */
const order = {};
afterEach(() => {
  seen = {};
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser?.close();
  await errand.close();
});

/** Serves a page whose controls are rows 50 pixels high, and which reports what is done to it. */
function serve(url, body) {
  const page = (request) => `<!doctype html><meta charset=utf-8>
    <style>body { margin: 0; height: 3000px } body > :not(script) { display: block; box-sizing: border-box; width: 250px; height: 50px; margin: 0 } option { height: 50px; box-sizing: border-box }</style>
    <body>${body(request)}<script>
      const report = (name, value) => fetch("/report", { method: "POST", body: JSON.stringify({ n: performance.timeOrigin + performance.now(), name, value }) });
      oninput = ({ target }) => report(target.name, target.value);
      onscroll = () => report("scrolled", scrollY);
      (onresize = () => report(location.host, innerWidth))();
    </script>`;
  errand.sample.overrides.set(
    url,
    (request) => new Response(page(request), { headers: { "content-type": "text/html" } }),
  );
}

async function addSite(entry) {
  return (await errand.api.sites.addSite({ name: randomName(), ...entry })).site;
}

/** Starts `errand site login`, and returns its link and a promise of how it ends. */
async function login(site) {
  const child = spawn(process.execPath, [cliPath, "site", "login", site.name], {
    env: { ERRAND_HOME: errand.home.root },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close").then(([code]) => ({ code, output }));
  await until(() => output.includes("Waiting"));
  return { child, ended, link: /http:\S+/.exec(output)[0] };
}

const originShown = (page, origin) => page.getByLabel("Current origin").getByText(origin).waitFor();

/** Waits until the page from `host` has taken the view's size, and a frame of that size is on show. */
async function settled(page, host) {
  await originShown(page, `https://${host}`);
  await until(async () => {
    const [drawn, room] = await page
      .locator("canvas")
      .evaluate((canvas) => [canvas.width, canvas.parentElement.clientWidth]);
    return drawn === room && seen[host] === room;
  });
}

const row = (number) => ({ position: { x: 100, y: number * 50 + 25 } });
const leases = ({ id }) =>
  errand.sql("select from errand_browser.lease where profile_id = $1", [id]);

test("`site login` notices the sign-in by itself, and what was typed is kept nowhere", async () => {
  const { overrides, app } = errand.sample;
  let loaded = false;
  overrides.set("https://x.com/loaded", () => {
    loaded = true;
    return new Response();
  });
  overrides.set("https://x.com/i/flow/login", async (request) => {
    const response = await app.fetch(request);
    if (response.status !== 200) return response;
    const focus = `<script>document.forms[0].username.focus(); fetch("/loaded")</script>`;
    return new Response((await response.text()) + focus, response);
  });
  const site = await addSite(errand.sample.entry);
  const { link, ended } = await login(site);
  expect(await leases(site)).toEqual([]);
  const page = await browser.visit(link);
  await originShown(page, "https://x.com");
  await until(() => loaded);
  expect(await seriousFindings(page)).toEqual([]);
  await (await browser.visit(link)).getByText("This link has been used").waitFor();

  await page.keyboard.type("wrong");
  await page.keyboard.press("Control+a");
  await page.keyboard.type("ada_livex");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Tab");
  await page.keyboard.type(password);
  await page.keyboard.press("Enter");

  await page.getByText(/Signed in as @?ada_live\./).waitFor();
  expect(await ended).toMatchObject({
    code: 0,
    output: expect.stringMatching(/is ready, signed in as @?ada_live\./),
  });
  expect((await errand.api.sites.readSite({ site: site.id, items: 1 })).text).toContain(
    "Ada_Quill",
  );

  const tables = await errand.sql(
    `select query_to_xml(format('select * from %I.%I', schemaname, tablename), true, false, '')::text as rows
     from pg_tables where schemaname like 'errand%'`,
  );
  const logs = readdirSync(errand.home.path("logs")).map((name) =>
    readFileSync(errand.home.path("logs", name), "utf8"),
  );
  const kept = JSON.stringify([tables, logs]);
  expect(kept).toContain("ada_live");
  expect(kept).not.toMatch(/marker-|Пароль|密码/);
  expect(kept).not.toContain(new URL(link).hash.slice(5));
  expect(errand.model.requests).toEqual([]);
});

test("in the console: paste, an input method, a select, the wheel and a single-sign-on pop-up", async () => {
  serve("https://app.example/", (request) =>
    request.headers.get("cookie")?.includes("sso=1")
      ? `<nav>Signed in as ada <a href="/logout">Sign out</a></nav>`
      : `<input name=user><select name=realm><option>one<option>two</select>
         <button onclick="open('https://id.example/', 'id', 'width=400,height=400')">Single sign-on</button>
         <input type=password><script>onmessage = () => { document.cookie = "sso=1"; location.reload() }</script>`,
  );
  serve(
    "https://id.example/",
    () => `<button onclick="opener.postMessage(1, '*'); window.close()">Allow</button>
      <script>setInterval(() => onresize(), 500)</script>`,
  );
  const site = await addSite({ url: "https://app.example/", alsoOrigins: ["https://id.example"] });
  const page = await browser.open("/sites", { permissions: ["clipboard-read", "clipboard-write"] });
  await page
    .getByRole("region", { name: site.name })
    .getByRole("button", { name: "Sign in" })
    .click();
  await settled(page, "app.example");
  const canvas = page.locator("canvas");

  await canvas.click(row(0));
  await page.evaluate(() => navigator.clipboard.writeText("pasted@app.example "));
  await page.keyboard.press("Control+v");
  const ime = await page.context().newCDPSession(page);
  await ime.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await expect.poll(() => seen.user).toBe("pasted@app.example にほん");
  await ime.send("Input.insertText", { text: "日本" });
  await expect.poll(() => seen.user).toBe("pasted@app.example 日本");

  await page.getByRole("button", { name: "I'm signed in" }).click();
  await page.getByText("does not show you as signed in yet").waitFor();
  expect(await seriousFindings(page)).toEqual([]);
  await canvas.click({ position: { x: 245, y: 25 } });
  await page.keyboard.type("!");
  await expect.poll(() => seen.user).toBe("pasted@app.example 日本!");

  await canvas.click(row(1));
  await canvas.click(row(3));
  await expect.poll(() => seen.realm).toBe("two");

  await page.mouse.wheel(0, 20);
  await expect.poll(() => seen.scrolled).toBe(20);
  await canvas.click(row(2));
  await settled(page, "id.example");
  await canvas.click(row(0));

  await page.getByText(`${site.name} is ready`).waitFor();
  await page.getByRole("button", { name: "Done" }).click();
  await page.getByRole("region", { name: site.name }).getByText("Signed in").waitFor();
});

test("HTTP Basic, the page's dialogs and a code are all answered before the site is ready", async () => {
  const url = "https://app.example/vault";
  serve(url, (request) =>
    request.headers.get("cookie")?.includes("code=123456")
      ? `<nav>Signed in as Ada Lovelace <a href="/logout">Sign out</a></nav>`
      : `<input name=verification_code onchange="document.cookie = 'code=' + value; location.reload()">
         <script>alert("<b>Welcome</b>"); const answers = [confirm("Go on?"), prompt("Which realm?", "one")];
           onload = () => report("answers", answers)</script>`,
  );
  const inside = errand.sample.overrides.get(url);
  errand.sample.overrides.set(url, (request) =>
    request.headers.get("authorization") === `Basic ${btoa("ada:open sesame")}`
      ? inside(request)
      : new Response("No", { status: 401, headers: { "www-authenticate": 'Basic realm="r"' } }),
  );
  const site = await addSite({ url });
  const { link, ended } = await login(site);
  const page = await browser.visit(link);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();

  await page.getByLabel("User name").fill("ada");
  await page.getByLabel("Password").fill("open sesame");
  expect(await seriousFindings(page)).toEqual([]);
  await press("OK");
  await page.getByText("<b>Welcome</b>").waitFor();
  await press("OK");
  await page.getByText("Go on?").waitFor();
  await press("Dismiss");
  await page.getByLabel("Your answer").fill("two");
  await press("OK");
  await expect.poll(() => seen.answers).toEqual([false, "two"]);

  await press("I'm signed in");
  await page.getByText("does not show you as signed in yet").waitFor();
  await settled(page, "app.example");
  await page.locator("canvas").click(row(0));
  await page.keyboard.type("123456");
  await page.keyboard.press("Enter");
  expect((await ended).output).toContain("signed in as Ada Lovelace.");
  expect((await errand.api.sites.readSite({ site: site.id })).text).toContain("Ada Lovelace");
});

test("by keyboard alone, Escape ends nothing, and the focus stays in the dialog to the end", async () => {
  serve("https://app.example/keys", (request) =>
    request.headers.get("cookie")?.includes("in=1")
      ? `<nav>Signed in as ada <a href="/logout">Sign out</a></nav>`
      : `<input name=user autofocus><input type=password
           onkeydown="if (event.key === 'Enter') { document.cookie = 'in=1'; location.reload() }">`,
  );
  const site = await addSite({ url: "https://app.example/keys" });
  const page = await browser.open("/sites");
  await page
    .getByRole("region", { name: site.name })
    .getByRole("button", { name: "Sign in" })
    .press("Enter");
  await settled(page, "app.example");
  await page.getByText("Escape frees the keyboard.").waitFor();
  const focused = page.getByRole("dialog").locator(":focus");
  async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  }

  await press("a", "Escape", "Space", "d");
  await expect.poll(() => seen.user).toBe("ad");
  await press("Escape", "Shift+Tab");
  expect(await focused.getAttribute("aria-label")).toBe("Reload");
  await press("Tab", "Tab", "Tab", "Enter");
  await page.getByText("does not show you as signed in yet").waitFor();
  await focused.getByText("I'm signed in").waitFor();
  await press("Shift+Tab", "Shift+Tab", "Enter", "Tab", "Enter");
  await focused.getByText(`${site.name} is ready`).waitFor();
  await press("Tab");
  expect(await focused.textContent()).toBe("Done");
  await page.context().close();
});

test("on a phone: taps, drags and the owner's word where the site shows no evidence", async () => {
  serve(
    "https://app.example/plain",
    () =>
      `<input name=note oninput="document.cookie = 'in=1'"><input name=more><p>The same for everyone</p>`,
  );
  const site = await addSite({ url: "https://app.example/plain" });
  const { link, ended } = await login(site);
  const page = await browser.visit(link, phone);
  await settled(page, "app.example");
  expect(seen["app.example"]).toBeLessThan(phone.viewport.width);

  await page.locator("canvas").tap(row(0));
  await page.locator("input:focus").waitFor();
  await page.keyboard.insertText("héllo");
  await expect.poll(() => seen.note).toBe("héllo");
  const touch = await page.context().newCDPSession(page);
  for (const [type, y] of [["touchStart", 500], ["touchMove", 400], ["touchEnd"]])
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: y ? [{ x: 200, y }] : [] });
  await expect.poll(() => seen.scrolled).toBe(100);

  await page.getByText("cannot tell whether this worked").waitFor();
  await page.getByRole("button", { name: "I'm signed in" }).tap();
  expect((await ended).code).toBe(0);
  expect((await errand.api.sites.getSite({ site: site.id })).site.state).toBe(SiteState.READY);
});

/** The terminal gives the reason code, and the console only the words. */
const cancelled = { reason: "LIVE_VIEW_CANCELLED", words: "The sign-in was cancelled" };
const lost = { reason: "LEASE_LOST", words: "The browser had to let go of the site" };

test.each([
  ["Cancel", ({ page }) => page.getByRole("button", { name: "Cancel" }).click(), cancelled],
  ["Ctrl-C", ({ child }) => child.kill("SIGINT"), cancelled],
  ["Removing the site", ({ site }) => errand.api.sites.removeSite({ site: site.id }), lost],
])("%s ends the view and frees its lease", async (_, stop, { reason, words }) => {
  const site = await addSite(errand.sample.entry);
  const { link, ended, child } = await login(site);
  const page = await browser.visit(link);
  await originShown(page, "https://x.com");
  expect(await leases(site)).toHaveLength(1);
  await stop({ page, child, site });
  expect(await ended).toMatchObject({ code: 1, output: expect.stringContaining(reason) });
  await page.getByText(words).waitFor();
  expect(await page.locator("main").innerText()).not.toContain(reason);
  expect(await leases(site)).toEqual([]);
});

test("a view is its owner's alone, and takes no key that reaches the host", async () => {
  const site = await addSite(errand.sample.entry);
  const { signIn, replica } = await errand.api.signIn.startSignIn({ site: site.id });
  expect(replica).toBe("");
  errand.setPrincipal({ principal: "other" });
  const press = (api, value) =>
    reasonOf(api.signIn.sendInput({ id: signIn.id, events: [{ kind: { case: "key", value } }] }));
  expect(await press(errand.api, "Enter")).toBe("not refused");
  expect(await press(errand.api, "ControlOrMeta+v")).toBe("INVALID_REQUEST");
  expect(await press(await errand.apiAs({ principal: "other" }), "Enter")).toBe(
    "LIVE_VIEW_NOT_FOUND",
  );
  expect(await press(await errand.apiAs({ actor: "delegate" }), "Enter")).toBe("OWNER_REQUIRED");
});

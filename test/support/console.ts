import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";
import { consoleLink } from "#cli/console-link";
import { launchHeadless } from "./headless-chromium.ts";

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export const phone = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
export const narrowPhone = { ...phone, viewport: { width: 320, height: 640 } };

/** The owner's own browser, in which only loopback resolves. The tests of a file share it. */
export async function startOwnersBrowser(errand) {
  const browser = await launchHeadless([
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ]);
  /** Uncaught errors, and breaches of the content security policy, on any page. */
  const faults = [];

  /** Loads a URL in a new context, made with these options. */
  async function visit(url, options = {}) {
    const context = await browser.newContext({ reducedMotion: "reduce", ...options });
    context.setDefaultTimeout(60_000);
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on("console", (line) => {
      if (line.text().includes("Content Security Policy")) faults.push(line.text());
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  return {
    faults,
    visit,
    /** A page of the console, signed in as the first owner. */
    open: async (path, options) => visit(await consoleLink(errand.api, path), options),
    close: () => browser.close(),
  };
}

/** What a page has fetched so far, compressed. */
export const bytesLoaded = (page) =>
  page.evaluate(() =>
    performance.getEntries().reduce((sum, entry) => sum + (entry.encodedBodySize ?? 0), 0),
  );

/** axe's serious and critical findings, in the light theme and the dark. */
export async function seriousFindings(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe);
  const findings = [];
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    // Only colours differ between the themes, and describing what passed is much of axe's work.
    const runOnly = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined;
    const options = JSON.stringify({ runOnly, resultTypes: ["violations"] });
    const violations = await page.evaluate(`axe.run(${options}).then((all) => all.violations)`);
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      findings.push(...nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`));
    }
  }
  return findings;
}

export const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const field = (within, label) =>
  within.getByLabel(new RegExp(`^${label}( \\*)?$`)).and(within.locator("input, select, textarea"));

/** Accessible, no wider than its screen, and with no markup made from text. */
export async function expectSound(page) {
  await page.getByRole("status", { name: "Loading" }).first().waitFor({ state: "detached" });
  expect(await seriousFindings(page)).toEqual([]);
  const overflowing = await page.evaluate(`[...document.querySelectorAll("html, div, main")]
    .filter((one) => /auto|scroll/.test(getComputedStyle(one).overflowX) || one.matches("html"))
    .filter((one) => one.scrollWidth > one.clientWidth).length`);
  expect(overflowing).toBe(0);
  expect(await page.locator("img[src=x]").count()).toBe(0);
}

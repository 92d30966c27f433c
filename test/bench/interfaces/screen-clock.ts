// Times a console screen by the page's own clock, so that none of Playwright's delays count.

/**
 * Runs in the page. Resolves after the first frame that shows a screen's real content: `selector` is
 * in the page, nothing says that it is loading, and each of `calls` has been answered since `start`.
 * So what an earlier screen left in memory does not stop the clock.
 */
const whenDrawn = `({ selector, calls }, start) => new Promise((resolve, reject) => {
  const since = () => performance.getEntriesByType("resource").filter((one) => one.startTime >= start);
  const isLoading = () =>
    document.querySelector("[aria-label=Loading]") ||
    [...document.querySelectorAll("select:disabled")].some((one) => one.textContent === "Loading…");
  const isAnswered = (call) => since().some(({ name }) => name.endsWith("/" + call));
  function look() {
    if (performance.now() > start + 60_000) return reject(new Error("Never drawn: " + selector));
    if (!document.querySelector(selector) || isLoading() || !calls.every(isAnswered))
      return requestAnimationFrame(look);
    // A message that is posted as a frame begins arrives once that frame is laid out and painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      const ms = performance.now() - start;
      const fetched = since().filter(({ initiatorType }) => initiatorType === "fetch");
      const bytes = since().reduce((sum, one) => sum + one.encodedBodySize, 0);
      resolve({ ms, calls: fetched.length, files: since().length - fetched.length, kB: bytes / 1000 });
    };
    port2.postMessage("");
  }
  requestAnimationFrame(look);
})`;

export async function openClock(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Page.enable");
  const watch = (screen, start) =>
    `globalThis.drawn = (${whenDrawn})(${JSON.stringify(screen)}, ${start})`;

  return {
    /** From the start of a navigation, as when the address is typed or the page reloaded. */
    async load(url, screen) {
      const source = watch(screen, 0);
      const script = await devtools.send("Page.addScriptToEvaluateOnNewDocument", { source });
      await page.goto(url, { waitUntil: "commit" });
      const figures = await page.evaluate("globalThis.drawn");
      await devtools.send("Page.removeScriptToEvaluateOnNewDocument", script);
      return figures;
    },

    /** From a click on `link`. The pointer has not rested on it first. */
    move(link, screen) {
      return page.evaluate(`{
        const link = document.querySelector(${JSON.stringify(link)});
        performance.clearResourceTimings();
        ${watch(screen, "performance.now()")};
        link.click();
        globalThis.drawn;
      }`);
    },
  };
}

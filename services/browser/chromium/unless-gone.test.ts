import { EventEmitter } from "node:events";
import { expect, test } from "vitest";
import { unlessGone } from "./unless-gone.ts";

const browserThat = (isConnected) =>
  Object.assign(new EventEmitter(), { isConnected: () => isConnected });
const never = new Promise(() => {});

test("a call that would never settle fails when Chromium goes, or if it has gone", async () => {
  const browser = browserThat(true);
  const call = unlessGone(browser, never);
  browser.emit("disconnected");
  await expect(call).rejects.toThrow("has gone");
  await expect(unlessGone(browserThat(false), never)).rejects.toThrow("has gone");
});

test("a call that settles gives its result, and leaves no listener", async () => {
  const browser = browserThat(true);
  expect(await unlessGone(browser, Promise.resolve(7))).toBe(7);
  await expect.poll(() => browser.listenerCount("disconnected")).toBe(0);
});

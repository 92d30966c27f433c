import { setTimeout as sleep } from "node:timers/promises";
import { type Context, context, ROOT_CONTEXT } from "@opentelemetry/api";

interface Call<Item, Result> {
  item: Item;
  resolve(result: Result | undefined): void;
  reject(error: unknown): void;
  traceContext: Context;
}

/** A batch that is stuck, say on a frozen replica, holds up the next no longer than this. */
const longestWaitMs = 250;

/**
 * Turns work on many items into a call for one. A lone call starts at once, and those that come
 * meanwhile go together, `most` at a time. `work` gives each item's result at the item's index.
 * If a batch fails, its items are tried alone, so `work` must be safe to repeat.
 * Batches start at least `apartMs` apart, so that a steady stream goes in fewer and larger ones, unless a full one waits.
 */
export function batched<Item, Result = never>(
  most: number,
  work: (items: Item[]) => Promise<(Result | undefined)[]> | Promise<void>,
  apartMs = 0,
): (item: Item) => Promise<Result | undefined> {
  const waiting: Call<Item, Result>[] = [];
  let isFlowing = false;

  async function settle(calls: Call<Item, Result>[]): Promise<void> {
    const alone = calls.length === 1 ? calls[0] : undefined;
    try {
      const items = calls.map(({ item }) => item);
      // What is done for many belongs in no one caller's trace.
      const results = await context.with(alone?.traceContext ?? ROOT_CONTEXT, () => work(items));
      for (const [index, call] of calls.entries()) call.resolve(results?.[index]);
    } catch (error) {
      if (alone) alone.reject(error);
      else await Promise.all(calls.map((call) => settle([call])));
    }
  }

  async function flow(): Promise<void> {
    while (waiting.length > 0) {
      const startedAt = performance.now();
      await new Promise<void>((next) => {
        const timer = setTimeout(next, longestWaitMs);
        void settle(waiting.splice(0, most)).then(() => {
          clearTimeout(timer);
          next();
        });
      });
      const restMs = startedAt + apartMs - performance.now();
      if (restMs > 0 && waiting.length < most) await sleep(restMs);
    }
    isFlowing = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject, traceContext: context.active() });
      if (!isFlowing) setImmediate(flow);
      isFlowing = true;
    });
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Tab } from "../chromium/tab.ts";
import { World } from "../reader/isolated-world.ts";

/** For each look at the page. Only one that hangs runs into it. */
export const lookMs = 30_000;
const patienceMs = 10_000;
const lookEveryMs = 100;
const maxFrameDepth = 3;

/** Looks until `isFinal` or for ten seconds, and gives the last sight. Between two documents there is none. */
export function watch<Sight>(
  tab: Tab,
  look: (world: World) => Promise<Sight>,
  isFinal: (sight: Sight, waitedMs: number) => boolean,
): Promise<Sight | undefined> {
  return tab.within(lookMs, async () => {
    for (const start = performance.now(); ; await sleep(lookEveryMs)) {
      const sight = await World.of(tab.page)
        .then(look)
        .catch(() => undefined);
      const waitedMs = performance.now() - start;
      if ((sight !== undefined && isFinal(sight, waitedMs)) || waitedMs > patienceMs) return sight;
    }
  });
}

/** A document's world, followed by those of the frames in it that are from these origins. */
export async function withFrames(world: World, origins: string[], depth = 0): Promise<World[]> {
  const ids = depth < maxFrameDepth ? await world.call("listFrames", origins) : [];
  const inner = ids.map(async (id) => {
    const frame = await world.frame(id);
    return frame ? withFrames(frame, origins, depth + 1) : [];
  });
  // A frame may be between two documents.
  return [world, ...(await Promise.all(inner.map((worlds) => worlds.catch(() => [])))).flat()];
}

// For work on many things that mostly refer to the same few, such as the tasks of a file.

import { batchesOf } from "./batches.ts";
import type { ErrandClient } from "./client.ts";

const atOnce = 16;

/** A client that makes each distinct look-up once. It never forgets, so keep it for one piece of work. */
export function rememberLookUps(api: ErrandClient): ErrandClient {
  const { channels, models, projects, signIn, sites, tasks } = api;
  return {
    ...api,
    channels: { ...channels, listChannels: memoize(channels.listChannels) },
    models: {
      ...models,
      getModel: memoize(models.getModel),
      getDefaults: memoize(models.getDefaults),
    },
    projects: { ...projects, getProject: memoize(projects.getProject) },
    signIn: { ...signIn, checkSignIn: memoize(signIn.checkSignIn) },
    sites: { ...sites, getSite: memoize(sites.getSite) },
    tasks: { ...tasks, previewCadence: memoize(tasks.previewCadence) },
  };
}

/** Calls once for each distinct request, and gives a repeat the same answer. */
function memoize<Request, Options, Response>(
  call: (request: Request, options?: Options) => Promise<Response>,
): typeof call {
  const answers = new Map<string, Promise<Response>>();
  return (request, options) => {
    const key = JSON.stringify(request);
    const answer = answers.get(key) ?? call(request, options);
    answers.set(key, answer);
    return answer;
  };
}

/** Maps a few items at a time. Of several that fail, it throws the error of the first in the list. */
export async function mapInBatches<Item, Result>(
  items: Item[],
  map: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of batchesOf(items, atOnce)) {
    const mapped = batch.map((item, index) => map(item, results.length + index));
    await Promise.allSettled(mapped);
    for (const result of mapped) results.push(await result);
  }
  return results;
}

// For work on many things that mostly refer to the same few, such as the tasks of a file.

import type { ErrandClient } from "./client.ts";

const atOnce = 16;

/** A client that makes each distinct look-up once. It never forgets, so keep it for one piece of work. */
export function rememberLookUps(api: ErrandClient): ErrandClient {
  const { channels, models, projects, signIn, sites, tasks } = api;
  return {
    ...api,
    channels: { ...channels, listChannels: once(channels.listChannels) },
    models: { ...models, getModel: once(models.getModel), getDefaults: once(models.getDefaults) },
    projects: { ...projects, getProject: once(projects.getProject) },
    signIn: { ...signIn, checkSignIn: once(signIn.checkSignIn) },
    sites: { ...sites, getSite: once(sites.getSite) },
    tasks: { ...tasks, previewCadence: once(tasks.previewCadence) },
  };
}

function once<Request, Options, Response>(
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
export async function mapInGroups<Item, Result>(
  items: Item[],
  map: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += atOnce) {
    const group = items.slice(start, start + atOnce).map((item, index) => map(item, start + index));
    await Promise.allSettled(group);
    for (const result of group) results.push(await result);
  }
  return results;
}

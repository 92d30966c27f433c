// The database, the kept settings and the service unit all hold full paths. So a home remembers where
// it has been, and those paths can follow it.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import type { Home } from "#cli/home";
import { parseJson } from "#runtime/parse-json";
import { writePrivate } from "./prepare-home.ts";

export const placesFile = "places.json";

const placesSchema = z.object({ homes: z.array(z.string()), projectRoots: z.array(z.string()) });
const natsSchema = z.object({ jetstream: z.object({ store_dir: z.string() }) });

/** The latest first. The present place may be among them. */
export type Places = z.output<typeof placesSchema>;

const readJson = (file: string) => existsSync(file) && parseJson(readFileSync(file, "utf8"));

export function readPlaces(home: Home): Places {
  const places = placesSchema.safeParse(readJson(home.path(placesFile))).data;
  if (places) return places;
  // An earlier version kept no such record, but NATS's settings tell where it last started.
  const nats = natsSchema.safeParse(readJson(home.secretFile("nats.json"))).data;
  return { homes: nats ? [dirname(nats.jetstream.store_dir)] : [], projectRoots: [] };
}

export function rememberPlace(home: Home, projectRoot?: string): void {
  const known = readPlaces(home);
  const places = {
    homes: [...new Set([home.root, realpathSync(home.root), ...known.homes])],
    projectRoots: [...new Set([...(projectRoot ? [projectRoot] : []), ...known.projectRoots])],
  };
  writePrivate(home.path(placesFile), JSON.stringify(places, null, 2));
}

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { readPlaces } from "./earlier-places.ts";

/** Written by `errand service install`, since a start at boot has no shell to take settings from. */
export const settingsFile = (home: Home) => home.secretFile("settings.json");

/** The environment, over the settings that the home keeps. */
export function operatorSettings(home: Home): NodeJS.ProcessEnv {
  const file = settingsFile(home);
  if (!existsSync(file)) return process.env;
  try {
    const kept = z.record(z.string(), z.string()).parse(JSON.parse(readFileSync(file, "utf8")));
    const moved = Object.entries(kept).map(([name, value]) => [name, inPresentHome(home, value)]);
    return { ...Object.fromEntries(moved), ...process.env };
  } catch {
    throw refusal(
      "SETTING_INVALID",
      `Correct or delete ${file}: expected a JSON object of names and texts.`,
    );
  }
}

/** A setting may name a file in the home, which has moved since. */
function inPresentHome(home: Home, value: string): string {
  const isUnder = (folder: string) => value.startsWith(`${folder}/`);
  const earlier = isUnder(home.root) ? undefined : readPlaces(home).homes.find(isUnder);
  return earlier ? join(home.root, value.slice(earlier.length)) : value;
}

// A restored home takes the place of the old one part by part, which a crash can interrupt. So the
// folder that holds the restored parts is named for the step that is under way, and whatever next uses
// the home goes on from there. Nothing is ever deleted but that folder, once it is empty of parts.
import { existsSync, lstatSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Home } from "#cli/home";
import { claimHome } from "./claim-home.ts";
import { placesFile } from "./earlier-places.ts";
import { syncToDisk } from "./prepare-home.ts";

/** What a backup holds of a home, beside its database. */
export const keptParts = ["directory.yaml", "port", placesFile, "projects", "secrets"];

/** What a restore takes the place of. */
const replacedParts = [...keptParts, "nats", "postgres"];
const asidePrefix = "replaced-";

/** The old parts are moving out, into a folder within this one. */
const clearing = (home: Home) => home.path("restore-clearing");
/** The restored parts are moving in, and with them the folder of the old ones. */
const arriving = (home: Home) => home.path("restore-arriving");

/** A link that leads nowhere is a part too. */
const partsIn = (folder: string) =>
  replacedParts.filter((part) => lstatSync(join(folder, part), { throwIfNoEntry: false }));

export const holdsData = (home: Home) => partsIn(home.root).length > 0;
export const isMidRestore = (home: Home) =>
  existsSync(clearing(home)) || existsSync(arriving(home));

/** Puts a whole staged home in place. Returns where the old one's parts went, if it had any. */
export function swapIn(home: Home, staged: string): string | undefined {
  const aside = holdsData(home) ? mkdtempSync(join(staged, asidePrefix)) : undefined;
  // PostgreSQL has seen to its own files.
  for (const part of partsIn(staged)) if (part !== "postgres") syncTree(join(staged, part));
  syncToDisk(staged);
  renameSync(staged, clearing(home));
  syncToDisk(home.root);
  finishSwap(home);
  return aside && home.path(basename(aside));
}

/** Finishes a restore that was cut short. Until then the home may lack its keys or its database. */
export async function finishRestore(home: Home, signal: AbortSignal): Promise<void> {
  if (!isMidRestore(home)) return;
  const release = await claimHome(home, signal);
  try {
    finishSwap(home);
  } finally {
    await release();
  }
}

function finishSwap(home: Home): void {
  const asidesIn = (folder: string) =>
    readdirSync(folder).filter((name) => name.startsWith(asidePrefix));
  if (existsSync(clearing(home))) {
    const [name] = asidesIn(clearing(home));
    if (name) move(partsIn(home.root), home.root, join(clearing(home), name));
    renameSync(clearing(home), arriving(home));
    syncToDisk(home.root);
  }
  if (!existsSync(arriving(home))) return;
  move([...asidesIn(arriving(home)), ...partsIn(arriving(home))], arriving(home), home.root);
  rmSync(arriving(home), { recursive: true });
}

function move(names: string[], from: string, to: string): void {
  for (const name of names) renameSync(join(from, name), join(to, name));
  for (const folder of [to, from]) syncToDisk(folder);
}

function syncTree(path: string): void {
  const entry = lstatSync(path);
  if (entry.isDirectory()) for (const name of readdirSync(path)) syncTree(join(path, name));
  if (entry.isDirectory() || entry.isFile()) syncToDisk(path);
}

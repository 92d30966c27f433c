import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import { notRunning } from "#cli/open-client";
import type { Output } from "#cli/output";
import { readKeyFile, type VaultKeys } from "../../../services/browser/vault/key-file.ts";
import { unsealWithAny } from "../../../services/messenger/channels/sealed-settings.ts";
import { askLauncher } from "./control.ts";
import { connectAsAdmin } from "./postgres.ts";
import { randomSecret, writePrivate } from "./prepare-home.ts";

const stalledAfterMs = 20_000;

/**
 * Adds a key to each file, waits for its service to move everything to that key, and drops the older
 * ones. Stopped at any point, it leaves every key that is still needed.
 */
export async function rotateKey(home = new Home()): Promise<Output> {
  const info = home.readRunInfo();
  if (!info || !(await askLauncher(home, "status"))) throw notRunning();
  const db = await connectAsAdmin(home, info.ports.postgres);
  try {
    // Two rotations at once would each drop the other's key.
    await holdKeys(db);
    const [vault, messenger] = [home.secretFile("vault-key"), home.secretFile("messenger-key")];
    const old = await rotate(vault, (keys) => waitUntilUnused(() => signInsUnder(db, keys)));
    await rotate(messenger, async (keys) => {
      // A messenger that went on with its old key would seal the next channel with that.
      if (!(await askLauncher(home, "reload-messenger-key"))) {
        throw refusal(
          "ROTATION_UNFINISHED",
          "The messenger did not take its new key, so the old one is kept. Restart Errand, and run this again.",
        );
      }
      await waitUntilUnused(() => channelsUnder(db, keys));
    });
    return {
      json: { keyId: readKeyFile(vault)[0].id, droppedKeys: old.length },
      text: `The sign-ins and the channels have new keys, and need no old one. If you keep copies of ${vault} and ${messenger}, renew them.`,
    };
  } finally {
    await db.end();
  }
}

/** Returns the keys that it dropped. */
async function rotate(path: string, leave: (old: VaultKeys) => Promise<void>): Promise<VaultKeys> {
  const old = readKeyFile(path);
  const key = randomSecret();
  writePrivate(path, [key, ...old.map(({ bytes }) => bytes.toString("hex"))].join("\n"));
  await leave(old);
  writePrivate(path, key);
  return old;
}

/** No other connection rotates the vault's key until this one ends. */
export async function holdKeys(db: pg.Client): Promise<void> {
  await db.query("select pg_advisory_lock(hashtext('errand rotate-key'))");
}

async function signInsUnder(db: pg.Client, keys: VaultKeys): Promise<string[]> {
  // Locking every row waits out any save that chose its key before the new one was added.
  const { rows } = await db.query<{ name: string; key_id: string }>(
    "select name, key_id from errand_browser.profile for share",
  );
  return rows
    .filter((row) => keys.some(({ id }) => id === row.key_id))
    .map(({ name }) => `The sign-in of "${name}"`);
}

async function channelsUnder(db: pg.Client, keys: VaultKeys): Promise<string[]> {
  const { rows } = await db.query(
    `select id, tenant, principal, name, sealed_settings as "sealedSettings" from errand_messenger.channel`,
  );
  const old = keys.map(({ bytes }) => bytes);
  return rows.filter((row) => unsealWithAny(old, row)).map(({ name }) => `The channel "${name}"`);
}

/** `look` names what still needs an old key. */
async function waitUntilUnused(look: () => Promise<string[]>): Promise<void> {
  let progress = { left: Number.POSITIVE_INFINITY, at: 0 };
  for (; ; await sleep(200)) {
    const left = await look();
    if (left.length === 0) return;
    if (left.length < progress.left) progress = { left: left.length, at: performance.now() };
    if (performance.now() - progress.at > stalledAfterMs) {
      throw refusal(
        "ROTATION_UNFINISHED",
        `${left[0]} did not move to the new key, so the old one is kept. Check \`errand status\`, or remove it, and run this again.`,
      );
    }
  }
}

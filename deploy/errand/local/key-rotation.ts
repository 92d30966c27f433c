import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import { notRunning } from "#cli/open-client";
import type { Output } from "#cli/output";
import { readKeyFile } from "../../../services/browser/vault/key-file.ts";
import { askLauncher } from "./control.ts";
import { connectAsAdmin } from "./postgres.ts";
import { randomSecret, writePrivate } from "./prepare-home.ts";

const stalledAfterMs = 20_000;

/**
 * Adds a key to the vault's file, waits for the browser service to move every sign-in to it, and
 * drops the older keys. Stopped at any point, it leaves every key that is still needed.
 */
export async function rotateKey(home = new Home()): Promise<Output> {
  const info = home.readRunInfo();
  if (!info || !(await askLauncher(home, "status"))) throw notRunning();
  const db = await connectAsAdmin(home, info.ports.postgres);
  try {
    // Two rotations at once would each drop the other's key.
    await holdKeys(db);
    const path = home.secretFile("vault-key");
    const old = readKeyFile(path);
    const key = randomSecret();
    writePrivate(path, [key, ...old.map(({ bytes }) => bytes.toString("hex"))].join("\n"));
    await waitUntilUnused(
      db,
      old.map(({ id }) => id),
    );
    writePrivate(path, key);
    return {
      json: { keyId: readKeyFile(path)[0].id, droppedKeys: old.length },
      text: `The vault has a new key, and no sign-in needs an old one. If you keep a copy of ${path}, renew it.`,
    };
  } finally {
    await db.end();
  }
}

/** No other connection rotates the vault's key until this one ends. */
export async function holdKeys(db: pg.Client): Promise<void> {
  await db.query("select pg_advisory_lock(hashtext('errand rotate-key'))");
}

async function waitUntilUnused(db: pg.Client, keyIds: string[]): Promise<void> {
  let progress = { left: Number.POSITIVE_INFINITY, at: 0 };
  for (; ; await sleep(200)) {
    // Locking every row waits out any save that chose its key before the new one was added.
    const { rows } = await db.query<{ name: string; key_id: string }>(
      "select name, key_id from errand_browser.profile for share",
    );
    const left = rows.filter((row) => keyIds.includes(row.key_id));
    if (left.length === 0) return;
    if (left.length < progress.left) progress = { left: left.length, at: performance.now() };
    if (performance.now() - progress.at > stalledAfterMs) {
      throw refusal(
        "ROTATION_UNFINISHED",
        `The sign-in of "${left[0]?.name}" did not move to the new key, so the old one is kept. Check \`errand status\`, or revoke that site, and run this again.`,
      );
    }
  }
}

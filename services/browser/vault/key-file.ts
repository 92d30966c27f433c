import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { refusal } from "#api/refusal";

interface VaultKey {
  /** Stored beside what the key sealed. It gives nothing of the key away. */
  id: string;
  bytes: Buffer;
}

/** Newest first. The newest seals, and each opens what it sealed. */
export type VaultKeys = [VaultKey, ...VaultKey[]];

export function readKeyFile(path: string): VaultKeys {
  const [newest = "", ...older] = readFileSync(path, "utf8").trim().split(/\s+/);
  return [toKey(newest), ...older.map(toKey)];
}

function toKey(hex: string): VaultKey {
  if (!/^[0-9a-f]{64}$/i.test(hex)) {
    throw refusal(
      "SETTING_INVALID",
      "Correct the vault's key file: expected keys of 64 hex digits, one a line and newest first.",
    );
  }
  const bytes = Buffer.from(hex, "hex");
  return { id: createHash("sha256").update(bytes).digest("hex").slice(0, 16), bytes };
}

/** Gives the keys as the file has them now. A file that breaks keeps the last good ones, and is reported once. */
export function followKeyFile(path: string, report: (error: unknown) => void): () => VaultKeys {
  let keys = readKeyFile(path);
  let broken = false;
  return () => {
    try {
      keys = readKeyFile(path);
      broken = false;
    } catch (error) {
      if (!broken) report(error);
      broken = true;
    }
    return keys;
  };
}

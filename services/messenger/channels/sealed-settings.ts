import { createHash } from "node:crypto";
import type { Owner } from "#directory/directory";
import { seal, unseal } from "#runtime/seal";

type Identity = Owner & { id: string };

const bindingOf = ({ tenant, principal, id }: Identity) => ["channel", tenant, principal, id];

export function sealSettings(key: Buffer, channel: Identity, json: string): Buffer {
  return seal(key, bindingOf(channel), json);
}

/** Undefined if they were sealed with another key. */
export function unsealSettings(
  key: Buffer,
  channel: Identity & { sealedSettings: Uint8Array },
): string | undefined {
  try {
    return unseal(key, bindingOf(channel), Buffer.from(channel.sealedSettings));
  } catch {
    return undefined;
  }
}

export function unsealWithAny(keys: Buffer[], channel: Parameters<typeof unsealSettings>[1]) {
  return keys.map((key) => unsealSettings(key, channel)).find((json) => json !== undefined);
}

/** Recognises a bot's token without keeping it. */
export function digestOfToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

import type { Database } from "#runtime/database/database";
import { ChannelRow } from "../rows.ts";
import { sealSettings, unsealWithAny } from "./sealed-settings.ts";

/** Moves every channel that an older key opens to the newest. One that was edited meanwhile is left as it is. */
export async function resealChannels(db: Database, newest: Buffer, older: Buffer[]): Promise<void> {
  if (older.length === 0) return;
  for (const channel of await db.findAll(ChannelRow)) {
    const json = unsealWithAny(older, channel);
    if (json === undefined) continue;
    const { id, sealedSettings } = channel;
    await db.nativeUpdate(
      ChannelRow,
      { id, sealedSettings },
      { sealedSettings: sealSettings(newest, channel, json) },
    );
  }
}

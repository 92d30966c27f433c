import { randomUUID } from "node:crypto";
import { toJsonString } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { fromWord } from "#api/enum-words";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import {
  ChannelKindSchema,
  type ChannelSettings,
  ChannelSettingsSchema,
} from "#proto/errand/channel/v1/channel_service";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { readStored } from "#runtime/database/columns";
import type { Database } from "#runtime/database/database";
import { checkName, idOrName } from "#runtime/database/id-or-name";
import { lock } from "#runtime/database/locks";
import type { Courier } from "../courier.ts";
import { generateSecret, openOutlet } from "../kinds/open-outlet.ts";
import { demand } from "../kinds/outlet.ts";
import { ChannelRow, DeliveryRow } from "../rows.ts";
import { sealSettings, unsealSettings } from "./sealed-settings.ts";

const maxChannels = 50;

/** What a channel that goes both ways has in the place of an outlet, when it is added. */
interface TwoWay {
  destination: string;
  attach(tx: Database, channel: ChannelRow): Promise<void>;
}

export async function addChannel(
  { db, key, dialler }: Courier,
  owner: Owner,
  name: string,
  settings: ChannelSettings,
  twoWay?: TwoWay,
): Promise<{ row: ChannelRow; generatedSecret?: string }> {
  const generatedSecret = generateSecret(settings);
  const target = twoWay ?? openOutlet(settings);
  if ("url" in target) await dialler.check(target.url);
  const identity = { id: randomUUID(), ...ownerOf(owner) };
  const row = {
    ...identity,
    name,
    kind: assertDefined(fromWord(ChannelKindSchema, assertDefined(settings.kind.case))),
    destination: target.destination,
    sealedSettings: sealSettings(key, identity, toJsonString(ChannelSettingsSchema, settings)),
    lease: 0,
    leasedUntil: new Date(0),
    createdAt: new Date(),
  };
  await db.transactional(async (tx) => {
    const others = await claimName(tx, row);
    demand(
      others < maxChannels,
      `You have ${maxChannels} channels, which is the limit. Remove one.`,
    );
    await tx.insert(ChannelRow, row);
    await twoWay?.attach(tx, row);
  });
  return { row, generatedSecret };
}

/** Keeps a name for a channel until the transaction ends, or refuses. Returns how many others its owner has. */
export async function claimName(
  tx: Database,
  { id, name, ...owner }: Pick<ChannelRow, "id" | "name"> & Owner,
): Promise<number> {
  checkName(name);
  demand(
    !/,|^(all|none|default)$/.test(name),
    'Choose another name: it cannot hold a comma, or be "all", "none" or "default".',
    "name",
  );
  await lock(tx, `channels ${owner.tenant}/${owner.principal}`);
  const others = await tx.find(ChannelRow, { ...ownerOf(owner), id: { $ne: id } });
  if (!others.some((other) => other.name === name)) return others.length;
  throw refusal(
    "NAME_TAKEN",
    `You have a channel named "${name}". Choose another name, or edit it.`,
  );
}

export async function findChannel(
  db: Database,
  owner: Owner,
  channel: string,
): Promise<ChannelRow> {
  const row = await db.findOne(ChannelRow, { ...ownerOf(owner), ...idOrName(channel) });
  if (row) return row;
  throw refusal(
    "CHANNEL_NOT_FOUND",
    `There is no channel "${channel}".`,
    nextStep("LIST_CHANNELS"),
  );
}

/** For a channel that now leads elsewhere, where the first parts of a half-sent letter never arrived. */
export async function startLettersOver(tx: Database, channelId: string): Promise<void> {
  const unsent = { channelId, state: { $ne: DeliveryState.DELIVERED } };
  await tx.nativeUpdate(DeliveryRow, unsent, { partsSent: 0 });
}

export function settingsOf(key: Buffer, row: ChannelRow): ChannelSettings {
  const json = unsealSettings(key, row);
  if (json === undefined) {
    throw refusal(
      "CHANNEL_UNREADABLE",
      `"${row.name}" was saved under another ERRAND_MESSENGER_KEY. Restore that key, or add the channel again.`,
    );
  }
  return readStored(ChannelSettingsSchema, JSON.parse(json));
}

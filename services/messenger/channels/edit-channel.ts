import { fromJson, type JsonObject, toJson, toJsonString } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import {
  type ChannelSettings,
  ChannelSettingsSchema,
  type UpdateChannelRequest,
} from "#proto/errand/channel/v1/channel_service";
import { DeliveryState } from "#proto/errand/channel/v1/delivery";
import { validate } from "#runtime/rpc/validation";
import type { Courier } from "../courier.ts";
import { openOutlet } from "../kinds/open-outlet.ts";
import { demand } from "../kinds/outlet.ts";
import { ChannelRow, DeliveryRow } from "../rows.ts";
import { claimName, settingsOf, startLettersOver } from "./channels.ts";
import { sealSettings } from "./sealed-settings.ts";

/** The settings that a server is sent. A webhook's secret only signs. */
const sentSecrets = ["password", "token"];

/** The settings that say where a letter goes. */
const addresses = ["url", "topic", "chat"];

/** Changes a channel in place, so that its tasks keep it and what is waiting is still sent. */
export async function editChannel(
  { db, key, dialler }: Courier,
  row: ChannelRow,
  { name = row.name, settings: changes }: UpdateChannelRequest,
): Promise<ChannelRow> {
  const settings = Object.keys(changes).length > 0 && withChanges(settingsOf(key, row), changes);
  if (settings) await dialler.check(openOutlet(settings).url);
  return db.transactional(async (tx) => {
    await claimName(tx, { ...row, name });
    await tx.nativeUpdate(ChannelRow, row.id, { name });
    if (settings) {
      await tx.nativeUpdate(ChannelRow, row.id, {
        destination: openOutlet(settings).destination,
        sealedSettings: sealSettings(key, row, toJsonString(ChannelSettingsSchema, settings)),
        testFailure: null,
      });
      if (addresses.some((name) => name in changes)) await startLettersOver(tx, row.id);
      // What was held back by the old settings need wait no longer.
      const waiting = { channelId: row.id, state: DeliveryState.PENDING, inFlight: false };
      await tx.nativeUpdate(DeliveryRow, waiting, { nextAttemptAt: new Date() });
    }
    return tx.findOneOrFail(ChannelRow, row.id);
  });
}

/** Refuses changes that could not be given when the channel is added, or that would leak its secret. */
function withChanges(earlier: ChannelSettings, changes: Record<string, string>): ChannelSettings {
  const kind = assertDefined(earlier.kind.case);
  demand(
    earlier.kind.case !== "telegram" || earlier.kind.value.chat,
    "Only the name of a paired channel can be edited. Pair it again to give it another bot.",
  );
  const known = ChannelSettingsSchema.field[kind].message?.fields.map(({ name }) => name) ?? [];
  demand(
    Object.keys(changes).every((name) => known.includes(name)),
    `A ${kind} channel has only these settings: ${known.join(", ")}.`,
  );
  const fields = toJson(ChannelSettingsSchema, earlier)[kind] as JsonObject;
  const settings = fromJson(ChannelSettingsSchema, { [kind]: { ...fields, ...changes } });
  validate(ChannelSettingsSchema, settings);
  const isSameServer = serverOf(settings) === serverOf(earlier);
  const carriedOver = sentSecrets.find((name) => fields[name] && !(name in changes));
  demand(
    isSameServer || !carriedOver,
    `The ${carriedOver} goes only to the server that it was given for. Give it again with the new address.`,
    carriedOver,
  );
  return settings;
}

/** One mail server has several ports, whereas another port of a web host may be another program. */
function serverOf(settings: ChannelSettings): string {
  const { hostname, origin } = openOutlet(settings).url;
  return settings.kind.case === "email" ? hostname : origin;
}

import { durationMs } from "@bufbuild/protobuf/wkt";
import { refusal } from "#api/refusal";
import { parseInstant } from "#tasks/cadence-forms";
import { previewTimes } from "#tasks/calendar";
import { describeCadence, shortMonthWarning } from "#wording/task-words";
import { openClient } from "../../open-client.ts";
import { type FieldFlags, specOfFlags } from "./fields.ts";
import { ownersZone, toCadence } from "./read-spec.ts";

const mostTimes = 1000;

/** Uses the scheduler's own calendar, so with --tz it needs no running stack. */
export async function preview(flags: FieldFlags & { from?: string; count: number }) {
  const cadence = await toCadence(specOfFlags(flags), () => ownersZone(openClient()));
  if (!cadence) throw refusal("INVALID_REQUEST", "Give a cadence, such as --cron. See --help.");
  if (cadence.kind.case === "every" && durationMs(cadence.kind.value) < 60_000) {
    throw refusal("INVALID_REQUEST", "A task fires at most once a minute. Give a longer --every.");
  }
  if (flags.count < 1 || flags.count > mostTimes) {
    throw refusal("INVALID_REQUEST", `Give a --count from 1 to ${mostTimes}.`);
  }
  const from = flags.from ? parseInstant(flags.from, cadence.timeZone) : new Date();
  const times = previewTimes(cadence, from, flags.count);
  const timeZone = cadence.timeZone || "UTC";
  const local = (time: Date) =>
    `${time.toLocaleString("en", { timeZone, weekday: "short" })} ${time.toLocaleString("sv-SE", { timeZone, timeZoneName: "longOffset" })}`;
  const warning = shortMonthWarning(cadence);
  return {
    json: { times: times.map((time) => time.toISOString().replace(".000Z", "Z")), warning },
    text: [describeCadence(cadence), ...times.map(local), ...(warning ? ["", warning] : [])].join(
      "\n",
    ),
  };
}

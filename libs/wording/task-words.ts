import { durationMs, timestampDate } from "@bufbuild/protobuf/wkt";
import cronstrue from "cronstrue";
import { toWord } from "#api/enum-words";
import {
  type Cadence,
  type Occurrence,
  OccurrenceStatus,
  OccurrenceStatusSchema,
  type Task,
  TaskState,
  TaskStateSchema,
} from "#proto/errand/task/v1/task";
import { formatDuration } from "#tasks/durations";

export function describeCadence(cadence: Cadence | undefined): string {
  switch (cadence?.kind.case) {
    case "at": {
      const timeZone = cadence.timeZone || "UTC";
      const at = timestampDate(cadence.kind.value).toLocaleString("sv-SE", { timeZone });
      return `Once, at ${at} (${timeZone})`;
    }
    case "every":
      return `Every ${formatDuration(durationMs(cadence.kind.value))}`;
    case "cron":
      return `${describeCron(cadence.kind.value)} (${cadence.timeZone})`;
    default:
      return "Manual";
  }
}

function describeCron(expression: string): string {
  try {
    return cronstrue.toString(expression, { use24HourTimeFormat: true, verbose: true });
  } catch {
    return expression;
  }
}

/** For a cadence that names a day of every month which some months do not have. */
export function shortMonthWarning(cadence: Cadence | undefined): string | undefined {
  if (cadence?.kind.case !== "cron") return undefined;
  const [, , field = "", months] = cadence.kind.value.trim().toUpperCase().split(/\s+/);
  const days = field.split(",");
  const day = ["29", "30", "31"].find((one) => days.includes(one));
  if (!day || months !== "*" || days.includes("L")) return undefined;
  return `A month with no day ${day} skips that run. For the last day of every month, use "last" (L in a cron).`;
}

const { UNAUTHORIZED, MISSED, SKIPPED } = OccurrenceStatus;

export const hadRun = ({ status }: Occurrence) => ![UNAUTHORIZED, MISSED, SKIPPED].includes(status);

const oneOffWords: Partial<Record<OccurrenceStatus, string>> = {
  [OccurrenceStatus.STARTED]: "running",
  [OccurrenceStatus.SUCCEEDED]: "done",
  [OccurrenceStatus.FAILED]: "failed",
  [OccurrenceStatus.CANCELLED]: "stopped",
};

/**
 * The state's word. A one-off whose time has passed gets the word for what came of it, and is `done`
 * only if a run succeeded. It is `over` where its history no longer tells.
 */
export function describeState({ state, definition, nextDueAt, recentOccurrences }: Task): string {
  const isOver = state === TaskState.ACTIVE && definition?.cadence && !nextDueAt;
  if (!isOver) return toWord(TaskStateSchema, state);
  const latest = recentOccurrences.find((one) => !one.manual || hadRun(one));
  return latest ? (oneOffWords[latest.status] ?? "missed") : "over";
}

export function describeOutcome(occurrence: Occurrence): string {
  const { status, nothingNew, missedCount, late, manual, missingSources } = occurrence;
  const outcome = nothingNew ? "nothing new" : toWord(OccurrenceStatusSchema, status);
  const missing = status === OccurrenceStatus.SUCCEEDED ? missingSources.length : 0;
  const notes = [
    missing && `${missing} ${missing === 1 ? "site" : "sites"} unread`,
    missedCount > 1 && `${missedCount} times`,
    late && hadRun(occurrence) && "late",
    manual && "run now",
  ];
  return [outcome, ...notes.filter(Boolean)].join(", ");
}

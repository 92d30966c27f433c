import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { Text } from "@mantine/core";
import { browsersZone } from "./zones.ts";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const weekday = new Intl.DateTimeFormat(undefined, { weekday: "long" });

const midnight = (date: Date) => new Date(date).setHours(0, 0, 0, 0);

function dayOf(date: Date): string {
  const daysAgo = Math.round((midnight(new Date()) - midnight(date)) / 86_400_000);
  const name = ["Tomorrow", "Today", "Yesterday"][daysAgo + 1];
  return name ?? (daysAgo > 0 && daysAgo < 7 ? weekday : calendar).format(date);
}

/** A time as people say it, in this browser's zone. `withZone` names that, for where another is on show. */
export function When({ time, withZone }: { time: Timestamp | undefined; withZone?: boolean }) {
  if (!time) return null;
  const date = timestampDate(time);
  return (
    <Text component="time" dateTime={date.toISOString()} size="xs" c="dimmed" flex="none">
      {dayOf(date)}, {clock.format(date)}
      {withZone && ` (${browsersZone(clock) ?? "this device's time"})`}
    </Text>
  );
}

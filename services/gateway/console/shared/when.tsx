import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { Text } from "@mantine/core";
import { useSyncExternalStore } from "react";
import { browsersZone } from "./zones.ts";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const weekday = new Intl.DateTimeFormat(undefined, { weekday: "long" });

const midnight = (date: Date) => new Date(date).setHours(0, 0, 0, 0);

/** One timer for all of a list's times. It looks often, since one set for midnight is late after a laptop's sleep. */
const ticks = new EventTarget();
setInterval(() => ticks.dispatchEvent(new Event("tick")), 10_000);

function onTick(look: () => void) {
  ticks.addEventListener("tick", look);
  return () => ticks.removeEventListener("tick", look);
}

function dayOf(date: Date, today: number): string {
  const daysAgo = Math.round((today - midnight(date)) / 86_400_000);
  const name = ["Tomorrow", "Today", "Yesterday"][daysAgo + 1];
  return name ?? (daysAgo > 0 && daysAgo < 7 ? weekday : calendar).format(date);
}

/** A time as people say it, in this browser's zone. `withZone` names that, for where another is on show. */
export function When({ time, withZone }: { time: Timestamp | undefined; withZone?: boolean }) {
  // A card is not drawn again unless it changes, so in a tab left open "Today" would outlast its day.
  const today = useSyncExternalStore(onTick, () => midnight(new Date()));
  if (!time) return null;
  const date = timestampDate(time);
  return (
    <Text component="time" dateTime={date.toISOString()} size="xs" c="dimmed" flex="none">
      {dayOf(date, today)}, {clock.format(date)}
      {withZone && ` (${browsersZone(clock) ?? "this device's time"})`}
    </Text>
  );
}

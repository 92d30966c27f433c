/** A format costs far more to make than to use. */
const formats = new Map<string | undefined, Intl.DateTimeFormat>();

/** The day that an instant falls on in a zone, or else in this machine's. */
export function calendarDay(epochMs: number, timeZone: string | undefined) {
  const { weekday, year, month, day } = partsOf(epochMs, timeZone);
  return { weekday, date: `${year}-${month}-${day}` };
}

/** "16:20". */
export function timeOfDay(epochMs: number, timeZone: string): string {
  const { hour, minute } = partsOf(epochMs, timeZone);
  return `${hour}:${minute}`;
}

/** No zone's day or minute changes within a second, and runs that fall due together ask for the same one. */
const latest = new Map<string | undefined, { second: number; parts: Record<string, string> }>();

function partsOf(epochMs: number, timeZone: string | undefined): Record<string, string> {
  const second = Math.floor(epochMs / 1000);
  const known = latest.get(timeZone);
  if (known?.second === second) return known.parts;
  const listed = formatOf(timeZone).formatToParts(epochMs);
  const parts = Object.fromEntries(listed.map(({ type, value }) => [type, value]));
  latest.set(timeZone, { second, parts });
  return parts;
}

function formatOf(timeZone: string | undefined): Intl.DateTimeFormat {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("en-US", {
      timeZone,
      weekday: "long",
      year: "numeric",
      month: "2-digit",
      day: "2-digit",
      hour: "2-digit",
      minute: "2-digit",
      hourCycle: "h23",
    });
  formats.set(timeZone, format);
  return format;
}

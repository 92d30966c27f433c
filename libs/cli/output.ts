import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";

/** What a command has to say, for scripts and for people. Only one is read, so a long one can be a getter. */
export interface Output {
  json: object;
  text: string;
  /** The command worked, and what it reports is a failure. */
  failed?: boolean;
}

/** Aligned columns under a header, or `empty` when there are no rows. */
export function table(header: string[], rows: string[][], empty: string): string {
  if (rows.length === 0) return empty;
  const all = [header.map((title) => title.toUpperCase()), ...rows];
  const widths = header.map((_, column) =>
    all.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return all
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Labelled lines, leaving out those with no value. */
export function details(entries: Record<string, string | undefined>): string {
  const lines = Object.entries(entries).filter(([, value]) => value);
  const width = Math.max(...lines.map(([label]) => label.length)) + 2;
  return lines
    .map(
      ([label, value]) => label.padEnd(width) + value?.replaceAll("\n", `\n${" ".repeat(width)}`),
    )
    .join("\n");
}

/** Making a format takes far longer than using it. */
const timeFormats = new Map<string, Intl.DateTimeFormat>();

/** In this machine's zone, unless given another. */
export function localTime(time: Timestamp | undefined, timeZone?: string): string {
  if (!time) return "";
  const date = timestampDate(time);
  if (!timeZone) {
    // By arithmetic, since the first format takes ten milliseconds to load its data.
    const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
    return shifted.toISOString().slice(0, 19).replace("T", " ");
  }
  const format =
    timeFormats.get(timeZone) ??
    new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium", timeZone });
  timeFormats.set(timeZone, format);
  return format.format(date);
}

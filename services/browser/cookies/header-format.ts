import { type Cookie, type Entry, withinLimit } from "./cookie.ts";

const headerName = /^cookie\s*:/i;

/**
 * The entries of a Cookie header: alone, among a request's other headers, or without its name.
 * A header says nothing of scope, so its cookies go to the entry page's own host and no other.
 */
export function readHeaderFormat(lines: string[], entry: URL): Entry[] {
  return withinLimit(pairsOf(lines)).map((pair, index) => ({
    place: `entry ${index + 1}`,
    cookie: toCookie(pair, entry),
  }));
}

function pairsOf(lines: string[]): string[] {
  const text = lines.filter((line) => line && !line.startsWith("#"));
  // A header that was wrapped after a semicolon goes on in the next line.
  const unwrapped = text.join("\n").replaceAll(";\n", "; ").split("\n");
  const named = unwrapped.filter((line) => headerName.test(line));
  // A token pasted by itself can end in "=", and must not be shown as a cookie's name.
  const bare = unwrapped.length === 1 && /^[^\s=;:"']+=(?!=*$)/.test(unwrapped[0] ?? "");
  return (bare ? unwrapped : named)
    .flatMap((line) => line.replace(headerName, "").split(";"))
    .flatMap((pair) => pair.trim() || []);
}

function toCookie(pair: string, entry: URL): Cookie | undefined {
  const split = pair.indexOf("=");
  if (split < 0) return undefined;
  const name = pair.slice(0, split).trim();
  return {
    name,
    value: pair.slice(split + 1).trim(),
    domain: entry.hostname,
    hostOnly: true,
    path: "/",
    secure: entry.protocol === "https:",
    // The site's scripts may need to read a cookie, unless its name says that they cannot.
    httpOnly: /^__(Host-)?Http-/i.test(name),
    sameSite: "Lax",
  };
}

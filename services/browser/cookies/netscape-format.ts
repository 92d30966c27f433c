import { type Cookie, type Entry, expiryOf, withinLimit } from "./cookie.ts";

const httpOnlyMark = /^#HttpOnly_/i;

// Domain, subdomains too, path, secure, expiry, name, value. The expiry and the value can be empty.
const tabbed =
  /^(\S+)\t(true|false)\t([^\t]*)\t(true|false)\t(-?\d+(?:\.\d+)?)?\t([^\t]*)(?:\t(.*))?$/i;
// Pasting turns tabs into spaces, and then an empty field leaves no trace.
const spaced =
  /^(\S+)\s+(true|false)\s+(\/\S*)\s+(true|false)\s+(-?\d+(?:\.\d+)?)\s+(\S+)(?:\s+(\S.*))?$/i;
const spacedSession = /^(\S+) +(true|false) +(\/\S*) +(true|false) +()([^\s\d]\S*)(?: +(\S+))?$/i;

/** The entries of a cookies.txt: every line that is neither blank nor a comment. */
export function readNetscapeFormat(lines: string[]): Entry[] {
  withinLimit(lines.filter(isEntry));
  return lines.flatMap((line, index) =>
    isEntry(line) ? { place: `line ${index + 1}`, cookie: toCookie(line) } : [],
  );
}

function isEntry(line: string): boolean {
  return line !== "" && (!line.startsWith("#") || httpOnlyMark.test(line));
}

function toCookie(line: string): Cookie | undefined {
  const text = line
    .replace(httpOnlyMark, "")
    .split("\t")
    .map((field) => field.trim())
    .join("\t");
  const fields = tabbed.exec(text) ?? spaced.exec(text) ?? spacedSession.exec(text);
  if (!fields) return undefined;
  const [, domain = "", subdomains, path, secure, expiry, name = "", value = ""] = fields;
  return {
    name,
    value,
    domain: domain.replace(/^\./, ""),
    hostOnly: subdomains?.toLowerCase() === "false",
    path: path || "/",
    secure: secure?.toLowerCase() === "true",
    httpOnly: httpOnlyMark.test(line),
    sameSite: "Lax",
    expires: expiryOf(Number(expiry ?? 0)),
  };
}

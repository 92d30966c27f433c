import { withFieldProblems } from "#api/field-problems";
import { refusal } from "#api/refusal";
import type { Letter } from "../letter.ts";
import type { Wire } from "../wire/dialler.ts";

/** A channel's settings, checked and ready to send with. */
export interface Outlet {
  /** The server that is connected to. */
  url: URL;
  /** Where it leads, with nothing secret. */
  destination: string;
  /** The receiver can tell a repeat by its id, so what went unconfirmed may be sent again. */
  repeatable?: boolean;
  /** The same letter always has the same parts. Each resolves once accepted, or throws a Setback. */
  partsOf(letter: Letter): ((wire: Wire) => Promise<void>)[];
}

/** The message never repeats the value, which may be a secret. `field` is the setting that it is about. */
export function demand(condition: unknown, message: string, field?: string): asserts condition {
  if (condition) return;
  const problems = field ? [{ field, description: message }] : [];
  throw withFieldProblems(refusal("INVALID_REQUEST", message), problems);
}

export function webUrl(text: string): URL {
  const url = URL.parse(text);
  demand(
    url && /^https?:$/.test(url.protocol),
    "Give a whole URL that starts with https://.",
    "url",
  );
  try {
    decodeURIComponent(url.username + url.password);
  } catch {
    demand(false, "Write a % in the URL's user or password as %25.", "url");
  }
  return url;
}

/** A path under a server that may itself lie under a path. */
export function under(server: string, path: string): URL {
  const url = webUrl(server);
  url.pathname = url.pathname.replace(/\/*$/, "/") + path;
  return url;
}

// What a form's field is, judged by its name and value. No site says which of its hidden fields are tokens.
import { dayMs } from "#api/time";
import { hash } from "../hash.ts";
import type { LiveField } from "../in-page/acting/surroundings.ts";
import { type Secrets, tokenName } from "../links/secrets.ts";

type NameAndValue = Pick<LiveField, "name" | "value">;

const frameworkState =
  /^(__(viewstate|eventvalidation)\w*|form_build_id|(javax|jakarta)\.faces\.viewstate)$/i;

export const digestOf = (value: string) => hash(value.replaceAll("\r\n", "\n"));

/** Such as `id`, `post_ID`, `issue[parentId]` and `invoice_no`. */
export function namesRecord(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);
  return words.some((word) =>
    /^(\w*ids?|pk|no|nr|number|ref|slug|record|item|order|invoice|account|recipient|to)$/.test(
      word,
    ),
  );
}

/** Whether a hidden field is known to be new at each load: a CSRF token, or the time of the load. */
export function isToken(
  { name, value }: NameAndValue,
  secrets: Secrets,
  now = Date.now(),
): boolean {
  if (
    frameworkState.test(name) ||
    tokenName.test(name) ||
    (/^(\w+[-_])?token$/i.test(name) && !namesRecord(name))
  )
    return true;
  if (namesRecord(name)) return false;
  const time = /^\d{10}(\d{3})?$/.test(value) ? Number(value.padEnd(13, "0")) : 0;
  return (
    secrets.tokens.includes(value) ||
    (/time|stamp|^_?ts?$/i.test(name) && Math.abs(now - time) < dayMs)
  );
}

/** Whether a hidden field under any other name looks random enough to be a token. */
export function mayBeToken({ name, value }: NameAndValue): boolean {
  const kinds = [/\d/, /[a-z]/, /[A-Z]/].filter((kind) => kind.test(value));
  return !namesRecord(name) && /^[\w+/=.:|-]{12,}$/.test(value) && kinds.length > 1;
}

export function isUnset(digest: string): boolean {
  return ["", "0", "0.0", "0.00", "false"].some((value) => digestOf(value) === digest);
}

/** The letters and digits of a text, which outlast its being made into HTML or a slug. */
export function essenceOf(text: string): string {
  return text
    .replace(/<[^<>]*>|&#?\w+;/g, "")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();
}

/** Whether a value is a copy of something that the plan entered, as an editor's hidden field is. */
export function mirrors(value: string, entered: string[]): boolean {
  const essence = essenceOf(value);
  return essence !== "" && entered.some((text) => essenceOf(text) === essence);
}

import { refusal } from "#api/refusal";
import { readInput } from "./read-input.ts";

/**
 * The secret that `--NAME-env` or `--NAME-stdin` points to, if either was given. It is never an
 * argument itself, which other users and the shell's history could see.
 */
export async function readSecret(
  name: string,
  from: { variable?: string; stdin?: boolean },
): Promise<string | undefined> {
  if (!from.stdin) {
    return from.variable === undefined ? undefined : readVariable(from.variable, `--${name}-env`);
  }
  const secret = (await readInput("-", 2 ** 20)).trim();
  if (secret) return secret;
  throw refusal("INVALID_REQUEST", `Standard input held no ${name}. Pipe one in.`);
}

/** The refusal leaves the variable's name out, in case the secret itself was given for it. */
export function readVariable(variable: string, flag: string): string {
  const value = process.env[variable]?.trim();
  if (value) return value;
  throw refusal(
    "INVALID_REQUEST",
    `That variable is not set. Export it, and give ${flag} the variable's name.`,
  );
}

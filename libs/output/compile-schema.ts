// A task's output schema. Whoever saves a task writes it, so it must not be able to hold a service up.
import { type Context, createContext, runInContext } from "node:vm";
import { Ajv, type ErrorObject, type SchemaObject } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { RE2JS } from "re2js";
import { refusal } from "#api/refusal";

/** What is wrong with a value. Empty if it fits the schema. */
export type Check = (value: unknown) => ErrorObject[];

const maxKiB = 32;
const maxMs = 1000;

const invalid = (cause: string) => refusal("OUTPUT_SCHEMA_INVALID", `The output schema ${cause}`);

/** Refuses a schema that cannot be used, and gives the one form in which any other is stored. */
export function checkSchema(text: string): string {
  const schema = parseSchema(text);
  const stored = guarded(() => JSON.stringify(schema, null, 2));
  if (Buffer.byteLength(stored) > maxKiB * 1024)
    throw invalid(`is past the limit of ${maxKiB} KiB. Use a smaller one.`);
  const check = compileSchema(stored, { validateSchema: true });
  // A $ref that leads only back to itself compiles, and shows when it is used.
  for (const sample of [null, "", 0, [], {}]) check(sample);
  return stored;
}

/** `validateSchema` is most of the work, and a schema that was saved has passed it. */
export function compileSchema(text: string, { validateSchema = false } = {}): Check {
  const { $schema, ...schema } = parseSchema(text);
  if (schema.$async) throw invalid('has "$async", which is not JSON Schema. Remove it.');
  const Draft = draftOf($schema);
  if (validateSchema) checkAgainstDraft(Draft, schema);
  const ajv = createValidator(Draft);
  const validate = guarded(() => ajv.compile(schema));
  return (value) => guarded(() => (validate(value) ? [] : (validate.errors ?? [])));
}

type DraftValidator = ReturnType<typeof draftOf>;

function createValidator(Draft: DraftValidator) {
  const ajv = new Draft({
    allErrors: true,
    verbose: true,
    validateSchema: false,
    ownProperties: true,
    inlineRefs: false,
    multipleOfPrecision: 6,
    strict: false,
    strictSchema: "log",
    logger: { log() {}, error() {}, warn: refuseUnknownKeyword },
    code: { regExp: linearRegExp, optimize: false },
  });
  formats.default(ajv, { keywords: false });
  return ajv;
}

function parseSchema(text: string): SchemaObject {
  let schema: unknown;
  try {
    schema = JSON.parse(text.trim());
  } catch (error) {
    throw invalid(`is not JSON: ${(error as Error).message}.`);
  }
  if (typeof schema === "object" && schema && !Array.isArray(schema)) return schema;
  throw invalid('must be a JSON object, such as {"type": "object"}.');
}

function draftOf(draft: unknown) {
  const name = /^https?:\/\/json-schema\.org\/(.*)schema#?$/.exec(String(draft))?.[1];
  if (draft === undefined || name === "" || name === "draft/2020-12/") return Ajv2020;
  if (name === "draft/2019-09/") return Ajv2019;
  if (/^draft-0[467]\/$/.test(name ?? "")) return Ajv;
  throw invalid(
    `has an unknown $schema, ${JSON.stringify(draft)}. Use draft 7, 2019-09 or 2020-12.`,
  );
}

/** Compiling a draft's own schema is slow, so it is done once. These compile no schema of a user's. */
const draftCheckers = new Map<DraftValidator, ReturnType<typeof createValidator>>();

function checkAgainstDraft(Draft: DraftValidator, schema: SchemaObject): void {
  const ajv = draftCheckers.get(Draft) ?? createValidator(Draft);
  draftCheckers.set(Draft, ajv);
  // The first such call compiles the draft's own schema, which is not the user's time to spend.
  ajv.validateSchema({});
  if (guarded(() => ajv.validateSchema(schema))) return;
  const [first] = ajv.errors ?? [];
  throw invalid(`is not valid JSON Schema: ${first && describeError(first)}.`);
}

/** A misspelt keyword would check nothing, and neither would an example that was given as a schema. */
function refuseUnknownKeyword(warning: unknown): void {
  const keyword = /unknown keyword: "(.*)"/s.exec(String(warning))?.[1];
  if (keyword !== undefined && !/^(?:x-|example$|\$anchor$)/.test(keyword))
    throw new Error(`"${keyword}" is not a keyword. Start one of your own with x-`);
}

/** RE2 takes time in proportion to the text, where JavaScript's own engine can take years. */
const linearRegExp = Object.assign(
  (pattern: string) => {
    try {
      const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
      // Ajv tells patterns apart by this string.
      return { test: (text: string) => compiled.test(text), toString: () => pattern };
    } catch (error) {
      const cause = (error as Error).message;
      throw new Error(
        `the pattern /${pattern}/ fails (${cause}). Lookaheads and backreferences are not allowed`,
      );
    }
  },
  { code: "linearRegExp" },
);

/** A new context for each piece of work would take longer than most of them. */
let timedContext: Context | undefined;

/** Stops work that takes too long, as $refs that multiply each other can. `vm` is only the timer here. */
function guarded<Result>(work: () => Result): Result {
  timedContext ??= createContext({});
  timedContext.work = work;
  try {
    return runInContext("work()", timedContext, { timeout: maxMs });
  } catch (error) {
    const { code, message, missingRef } = error as Error & { code?: string; missingRef?: string };
    if (code === "ERR_SCRIPT_EXECUTION_TIMEOUT")
      throw invalid("takes too long to check. Simplify it.");
    if (error instanceof RangeError)
      throw invalid("is nested too deeply, or has a $ref that never ends.");
    if (missingRef)
      throw invalid(`has a $ref to ${missingRef}, which is not in it. Nothing is fetched.`);
    throw invalid(`cannot be used: ${message.replace("ignored in", "in")}.`);
  } finally {
    timedContext.work = undefined;
  }
}

/** Such as `/items/0/price must be number`. */
export function describeError({ instancePath, message, params }: ErrorObject): string {
  const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  const more = detail === undefined ? "" : ` (${JSON.stringify(detail).slice(0, 200)})`;
  return `${instancePath || "the whole value"} ${message}${more}`;
}

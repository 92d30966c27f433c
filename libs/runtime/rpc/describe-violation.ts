import { getOption } from "@bufbuild/protobuf";
import type { Duration } from "@bufbuild/protobuf/wkt";
import type { Violation } from "@bufbuild/protovalidate";
import { field as fieldRules } from "@bufbuild/protovalidate/gen/buf/validate/validate_pb.js";

/** The patterns of the fields that people type. */
const patterns: Record<string, string> = {
  "^[a-z0-9][a-z0-9-]{0,39}$":
    "Use up to 40 lower-case letters, digits and hyphens, with a letter or digit first.",
  "^[a-z0-9][a-z0-9._-]{0,39}$":
    "Use up to 40 lower-case letters, digits, dots, underscores and hyphens, with a letter or digit first.",
  "^[!-~]*$": "Take out any spaces and special characters.",
  "^[!-~]{1,200}$": "Use up to 200 characters, with no spaces or special characters.",
  "^[\\w-]{0,100}$": "Use up to 100 letters, digits, underscores and hyphens.",
};

const secondsIn = { day: 86_400, hour: 3600, minute: 60 };

function inWords(bound: number | bigint | Duration): string {
  if (typeof bound !== "object") return bound.toLocaleString("en");
  const seconds = Number(bound.seconds);
  const [unit, size] = Object.entries(secondsIn).find(([, one]) => seconds % one === 0) ?? [
    "second",
    1,
  ];
  return (seconds / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

/** A broken rule as a sentence that says what to put there. The library's own quote patterns and count in seconds. */
export function describeViolation(violation: Violation): string {
  const { case: type, value: rules } = rulesOf(violation);
  if (violation.ruleId === "required") return "Fill this in.";
  if (violation.ruleId.startsWith("string.email"))
    return "Use an email address, such as ada@example.com.";
  if (violation.ruleId.startsWith("string.uuid")) return "Use an id that Errand gave out.";
  if (violation.ruleId === "repeated.unique") return "Give each one only once.";
  if (violation.ruleId === "repeated.max_items" && type === "repeated")
    return `Give at most ${inWords(rules.maxItems)}.`;
  if (type === "string") {
    switch (violation.ruleId) {
      case "string.max_len":
        return `Use at most ${inWords(rules.maxLen)} characters.`;
      case "string.max_bytes":
        return `Shorten it to at most ${inWords(rules.maxBytes)} bytes.`;
      case "string.pattern":
        return (
          patterns[rules.pattern] ??
          "It is empty, too long, or has a character that it may not have."
        );
    }
  }
  if (type === "uint32" || type === "double" || type === "duration") {
    const { greaterThan: lower, lessThan: upper } = rules;
    const limits = [
      lower.case && `${lower.case === "gt" ? "more than" : "at least"} ${inWords(lower.value)}`,
      upper.case && `${upper.case === "lt" ? "less than" : "at most"} ${inWords(upper.value)}`,
    ].filter(Boolean);
    if (limits.length > 0) return `Use ${limits.join(" and ")}.`;
  }
  return `${violation.message.replace(/^must /, "It must ")}.`;
}

/** The rules of the field, or of its items if the fault is in one of them. */
function rulesOf({ field: path }: Violation) {
  const field = path.findLast((step) => step.kind === "field");
  const rules = field && getOption(field, fieldRules).type;
  const isItem = rules?.case === "repeated" && path.at(-1)?.kind === "list_sub";
  return (isItem ? rules.value.items?.type : rules) ?? { case: undefined };
}

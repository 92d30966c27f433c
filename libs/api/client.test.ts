import { getOption, ScalarType } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { field as rulesOption } from "#proto/buf/validate/validate";
import { createErrandClient } from "./client.ts";

/** The request of every public call, found by making each call on a transport that sends nothing. */
function publicRequests() {
  const requests = [];
  const note = ({ input }) => new Promise(() => requests.push(input));
  for (const service of Object.values(createErrandClient({ unary: note, stream: note })))
    for (const call of Object.values(service)) call({});
  return requests;
}

const fieldsIn = (message) =>
  message.fields.flatMap((field) => [field, ...(field.message ? fieldsIn(field.message) : [])]);

function isBounded(field, { case: kind, value: rules } = getOption(field, rulesOption).type) {
  if (kind === "repeated") return rules.maxItems > 0 && isBounded(field, rules.items?.type ?? {});
  if (kind === "map") return rules.maxPairs > 0;
  if (kind === "timestamp") return Boolean(rules.lessThan.case);
  if (kind === "string")
    return Boolean(rules.maxLen || rules.maxBytes || rules.pattern || rules.wellKnown.case);
  return field.scalar !== ScalarType.STRING && field.message?.name !== "Timestamp";
}

// A few megabytes in one value of a query can exhaust a service's memory.
test("every text, list and time in a public request has a limit", () => {
  const fields = [...new Set(publicRequests().flatMap(fieldsIn))];
  expect(fields.length).toBeGreaterThan(100);
  const unbounded = fields.filter(
    (field) =>
      !isBounded(field) || (field.fieldKind === "list" && !getOption(field, rulesOption).type.case),
  );
  expect(unbounded.map(String)).toEqual([]);
});

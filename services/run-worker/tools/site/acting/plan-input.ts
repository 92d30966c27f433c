import * as z from "zod";
import { pressableKeys } from "#observation/keys";
import { Gesture } from "#proto/errand/approval/v1/action";
import { defaultFolder } from "../../files/store-file.ts";

export const gestures = {
  click: Gesture.CLICK,
  type: Gesture.TYPE,
  select: Gesture.SELECT,
  check: Gesture.CHECK,
  press: Gesture.PRESS,
  upload: Gesture.UPLOAD,
};

/** Models also give a number, a boolean, or a list of a select's labels. */
function asText(value: unknown): unknown {
  return typeof value === "string" ? value : value === null ? undefined : JSON.stringify(value);
}

const step = z.strictObject({
  action: z.enum(Object.keys(gestures) as (keyof typeof gestures)[]),
  ref: z.int().min(1).describe("13 for [button13]"),
  value: z
    .preprocess(asText, z.string().max(10_000).optional())
    .optional()
    .describe(
      `The text, the option's label, true or false, a project file's path, or ${pressableKeys.join("|")}`,
    ),
});

export type StepInput = z.infer<typeof step>;

const plan = z.strictObject({ steps: z.array(step).min(1).max(20) });

const planWithFolder = plan.extend({
  folder: z
    .string()
    .max(1024)
    .optional()
    .describe(`Where in the project to save what the steps download. Default: ${defaultFolder}`),
});

/** A single step may also be given by itself, without the list. */
function withList(input: unknown): unknown {
  if (!("action" in Object(input)) || "steps" in Object(input)) return input;
  const { folder, ...only } = Object(input);
  return { steps: [only], ...(folder !== undefined && { folder }) };
}

/** Only a run with a project is told of `folder`. */
export function planInput(hasProject: boolean): z.ZodType<z.infer<typeof planWithFolder>> {
  return z.preprocess(withList, hasProject ? planWithFolder : plan);
}

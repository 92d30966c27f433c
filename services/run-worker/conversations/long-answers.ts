import { jsonBytesOf } from "#runtime/database/weigh";
import { maxAnswerLength } from "../models/wire/read-reply.ts";
import { withNotes } from "./with-notes.ts";

/** What one message can carry, beside the answer's prompt and result. */
const maxShownBytes = 3_600_000;

/**
 * An answer from before there was a limit may fit in no message, and then only its start is shown. Any
 * that fits stays whole, since its digest may be on record.
 */
export function fitAnswer(answer: string): string {
  if (answer.length <= maxAnswerLength || jsonBytesOf(answer) <= maxShownBytes) return answer;
  const [shown, all] = [maxAnswerLength, answer.length].map((count) => count.toLocaleString("en"));
  return withNotes(answer.slice(0, maxAnswerLength).toWellFormed(), [
    `This answer is too long to show. These are the first ${shown} of its ${all} characters.`,
  ]);
}

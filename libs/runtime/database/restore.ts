import { failure } from "#api/refusal";

/** How a run, and its occurrence, end when a backup caught them unfinished. */
export const cutByRestore = failure(
  "RUN_CANCELLED",
  "Errand was restored from a backup made while this run was unfinished. It may have gone on after the backup, so check what it did before you run it again.",
);

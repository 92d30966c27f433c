import { create } from "@bufbuild/protobuf";
import { type RunEnded, RunEndedSchema, type RunsEnded } from "#proto/errand/event/v1/event";

/** The runs of an event. One that was stored before an upgrade has a single run, in fields of its own. */
export function endedRunsOf({ runs, runId, outcome }: RunsEnded): RunEnded[] {
  return runId && outcome ? [create(RunEndedSchema, { runId, outcome })] : runs;
}

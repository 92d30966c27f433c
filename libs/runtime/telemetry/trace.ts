// A run has one trace, whose id is the run's id. So events, the queue and waits need to carry nothing more.
import { AsyncLocalStorage } from "node:async_hooks";
import { failureOf } from "#api/refusal";

/** Ids, counts and words from fixed sets. Never what an owner, a page or a model wrote. */
export type Attributes = Record<string, string | number | boolean | undefined>;

interface SpanStart {
  name: string;
  traceId: string;
  /** Absent for the trace's root. */
  parentId?: string;
  attributes: Attributes;
  since?: Date;
}

export type StartSpan = (start: SpanStart) => { id: string; end(failureReason?: string): void };

interface Place {
  runId: string;
  spanId: string;
  /** What a step leaves running, such as a browser, no longer belongs to its run. */
  isOver?: boolean;
}

const places = new AsyncLocalStorage<Place>();
let startSpan: StartSpan | undefined;

/** Until this is called no span is made, and only the log learns of the run. */
export function activateTracing(start: StartSpan): void {
  startSpan = start;
}

const traceIdOf = (runId: string) => runId.replaceAll("-", "");
export const rootSpanIdOf = (traceId: string) => traceId.slice(16);
const rootOf = (runId: string): Place => ({ runId, spanId: rootSpanIdOf(traceIdOf(runId)) });

function here(): Place | undefined {
  const place = places.getStore();
  return place?.isOver ? undefined : place;
}

export function currentRunId(): string | undefined {
  return here()?.runId;
}

/** Records what brought a run about, as the root of its trace. */
export function traceOrigin(runId: string, name: string, since: Date, attributes: Attributes) {
  startSpan?.({
    name,
    traceId: traceIdOf(runId),
    since,
    attributes: { ...attributes, "errand.run.id": runId },
  }).end();
}

/** Records a wait that has just ended. */
export function traceWait(runId: string, name: string, since: Date, attributes: Attributes = {}) {
  const parentId = rootOf(runId).spanId;
  startSpan?.({ name, traceId: traceIdOf(runId), parentId, since, attributes }).end();
}

/** Does `work` for a run: its steps, calls and log lines all name that run. */
export function traceRun<Result>(
  runId: string,
  name: string,
  attributes: Attributes,
  work: () => Promise<Result>,
): Promise<Result> {
  return within(rootOf(runId), name, attributes, work);
}

/** A step of the run at hand, if there is one. */
export function traceStep<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const parent = here();
  return parent && startSpan ? within(parent, name, {}, work) : work();
}

/** The W3C `traceparent` for a call to another service. */
export function traceParent(): string | undefined {
  const place = here();
  return place && `00-${traceIdOf(place.runId)}-${place.spanId}-01`;
}

/** Continues a caller's trace. The header labels spans and log lines, and decides nothing. */
export function traceCall<Result>(
  header: string | null,
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const [, traceId, spanId] = /^00-([\da-f]{32})-([\da-f]{16})-01$/.exec(header ?? "") ?? [];
  if (!traceId || !spanId) return work();
  const runId = traceId.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return within({ runId, spanId }, name, { "rpc.system": "grpc" }, work);
}

async function within<Result>(
  { runId, spanId: parentId }: Place,
  name: string,
  attributes: Attributes,
  work: () => Promise<Result>,
): Promise<Result> {
  const span = startSpan?.({ name, traceId: traceIdOf(runId), parentId, attributes });
  const place: Place = { runId, spanId: span?.id ?? parentId };
  try {
    const result = await places.run(place, work);
    span?.end();
    return result;
  } catch (error) {
    span?.end(failureOf(error).reason);
    throw error;
  } finally {
    place.isOver = true;
  }
}

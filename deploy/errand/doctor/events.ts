import type { GetStatusResponse } from "#proto/errand/status/v1/status_service";
import { ok, problem, type Verdict } from "./finding.ts";

/** A service is healthy even while its events go round and round, or go nowhere, or a sweep keeps failing. */
export function checkEvents(reports: GetStatusResponse[]): Verdict {
  const faults = reports.flatMap(({ service, queues, backlog, failingWork }) => [
    ...failingWork.map((work) => `${service} keeps failing at ${work}.`),
    ...queues.flatMap(({ topic, redelivered, fault }) => {
      if (fault) return `${service} cannot look at its queue "${topic}": ${fault}.`;
      if (redelivered === 0) return [];
      return `${service} has ${events(redelivered)} of "${topic}" unacknowledged, which NATS sends again and again.`;
    }),
    ...(backlog.overdue_events
      ? [`${service} has ${events(backlog.overdue_events)} that nobody has confirmed for a minute.`]
      : []),
  ]);
  return faults.length > 0
    ? problem(`${faults.join(" ")} The cause is in the log of that service, or of nats.`)
    : ok("None is overdue or unacknowledged.");
}

const events = (count: number) => (count === 1 ? "an event" : `${count} events`);

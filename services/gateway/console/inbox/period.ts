/** The first and the last day, as a date field gives them. Either may be empty. */
interface Days {
  since: string;
  until: string;
}

const isDay = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text);

export const isBackwards = ({ since, until }: Days) =>
  isDay(since) && isDay(until) && since > until;

/**
 * The days as times in this browser's zone, in which each notice's own time is shown. The service
 * would count bare days in the zone of its directory file, which may be another.
 */
export function periodOf({ since, until }: Days): Days {
  return { since: startOfDay(since, 0), until: startOfDay(until, 1) };
}

/** Anything but a day, such as "30d" from an address, is left to the service. */
function startOfDay(day: string, daysLater: number): string {
  // Not midnight, which a change of the clocks may skip, and so move the hour.
  const date = new Date(`${day}T12:00`);
  if (!isDay(day) || Number.isNaN(date.getTime())) return day;
  date.setDate(date.getDate() + daysLater);
  date.setHours(0);
  return date.toISOString();
}

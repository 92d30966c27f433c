// Schedules that all fall due at one moment, written as differently as people write them.

const zones = Intl.supportedValuesOf("timeZone").filter((_, index) => index % 16 === 0);

const forms = [
  ({ minute, hour }) => `${minute} ${hour} * * *`,
  ({ minute, hour, weekday }, k) =>
    `${minute} ${hour} * * ${weekday},${(weekday + 1 + (k % 6)) % 7}`,
  ({ minute, hour, day }) => `${minute} ${hour} ${day} * *`,
  ({ minute, hour }, k) => `${minute} ${hour},${(hour + 1 + (k % 23)) % 24} * * *`,
  ({ minute, hour, weekday }) => `${minute} ${hour} * * ${Math.min(weekday, 1)}-6`,
  ({ minute, hour }, k) => `${minute} ${Math.max(0, hour - 1 - (k % 5))}-${hour} * * *`,
];

/** `count` crons that name the minute of `dueAt`, and no other within the hour. */
export function cronsDueAt(dueAt, count, timeZones = zones) {
  const clocks = timeZones.map((timeZone) => {
    const local = new Date(`${dueAt.toLocaleString("sv", { timeZone }).replace(" ", "T")}Z`);
    const [minute, hour] = [local.getUTCMinutes(), local.getUTCHours()];
    return { timeZone, minute, hour, day: local.getUTCDate(), weekday: local.getUTCDay() };
  });
  return Array.from({ length: count }, (_, index) => {
    const clock = clocks[index % clocks.length];
    const turn = Math.floor(index / clocks.length);
    const cron = forms[turn % forms.length](clock, Math.floor(turn / forms.length));
    return { cron, timeZone: clock.timeZone };
  });
}

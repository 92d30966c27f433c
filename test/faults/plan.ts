import { createHash } from "node:crypto";
import { serviceNames } from "#runtime/service-names";

const processes = [...serviceNames, "chromium", "postgres", "nats"];

/** Each fault is a kind and its target. A connection is a replica's: from its callers, or to a store. */
export const everyFault = [
  ...["kill", "freeze", "restart"].flatMap((kind) => processes.map((name) => `${kind} ${name}`)),
  ...["cut", "silence"].flatMap((kind) =>
    ["callers", "postgres", "nats"].map((link) => `${kind} ${link}`),
  ),
  "wipe nats",
  "fill disk",
  "stall model",
  "break model",
];

/** Longer than any lease. */
const longOutageMs = 12_000;
const gapMs = 1300;

/** Numbers from 0 up to 1 that depend on the seed alone. */
function randomFrom(seed) {
  let count = 0;
  return () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/**
 * Deals `count` faults from a deck that is shuffled whenever it runs out, so that none comes twice
 * before all have come once. `pick` chooses among replicas, and `forMs` is how long an outage lasts.
 */
export function planFaults({ seed, count, deck = everyFault, longShare = 0.2 }) {
  const random = randomFrom(seed);
  const shuffled = () =>
    deck
      .map((name) => ({ name, rank: random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ name }) => name);
  return Array.from({ length: Math.ceil(count / deck.length) }, shuffled)
    .flat()
    .slice(0, count)
    .map((name, index) => ({
      name,
      atMs: Math.round((index + random()) * gapMs),
      pick: random(),
      forMs: random() < longShare ? longOutageMs : Math.round(300 + random() * 2000),
    }));
}

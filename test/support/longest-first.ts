import { BaseSequencer } from "vitest/node";

/** The test files that take longest, in order. */
const longFiles = [
  "acting",
  "console-forms",
  "follow",
  "console-truth",
  "models",
  "console-conversations",
  "live-sign-in",
  "sites",
  "task-tools",
  "lasting-permission",
  "chat-command",
  "approvals",
  "launcher",
  "plans",
  "lying-worker",
  "short-fault-run",
  "delivery",
  "notices",
  "reading",
  "slow/backup",
  "pinned-profile",
  "files",
  "recovery",
  "task-commands",
  "monitoring",
  "console",
  "depth",
];

/**
 * A long file that starts last would run alone while the other cores idle. Vitest orders files by
 * their times in the run before, which a fresh clone lacks, so the order is given here.
 */
export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rankOf = ({ moduleId }) => {
      const startsStack = /\/test\/(journeys|slow|faults)\//.test(moduleId);
      const place = longFiles.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
      return place >= 0 ? place : longFiles.length + (startsStack ? 0 : 1);
    };
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}

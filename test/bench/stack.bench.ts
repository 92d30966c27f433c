// How soon an existing home is ready, what the idle stack holds, and how long a command takes. Linux only.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runCli } from "#test/errand";
import { cpuSecondsOf, memoryOf, processTree } from "#test/processes";
import { measure, summary, timed } from "./measure.ts";

const idleSeconds = Number(process.env.IDLE_SECONDS ?? 45);
const starts = Number(process.env.STARTS ?? 5);
const env = { ERRAND_HOME: mkdtempSync(join(tmpdir(), "errand-bench-")) };

async function errand(...parameters) {
  const { code, stderr, json } = await runCli([...parameters, "--json"], { env });
  if (code !== 0) throw new Error(stderr);
  return json;
}

function usage(pids) {
  const sum = (look) => pids.reduce((total, pid) => total + look(pid), 0);
  return {
    rss: sum((pid) => memoryOf(pid).rss),
    pss: sum((pid) => memoryOf(pid).pss),
    seconds: sum(cpuSecondsOf),
  };
}

try {
  const up = () => errand("up", "--detach", "--port=0");
  const first = await timed(up);
  const again = [];
  while (again.length < starts) {
    await errand("down");
    again.push(await timed(up));
  }
  console.table({
    "up, new home (ms)": summary([first]),
    "up, existing home (ms)": summary(again),
    "task list (ms)": await measure(starts * 4, () => errand("task", "list")),
  });

  const { pid, processes } = await errand("status");
  const parts = [...processes, { name: "all, with the launcher", pid }];
  await sleep(idleSeconds * 1000);
  const before = parts.map((part) => usage(processTree(part.pid)));
  await sleep(idleSeconds * 1000);
  const rows = parts.map((part, index) => {
    const { rss, pss, seconds } = usage(processTree(part.pid));
    const share = ((seconds - before[index].seconds) / idleSeconds) * 100;
    return [
      part.name,
      {
        "RSS MB": Math.round(rss),
        "PSS MB": Math.round(pss),
        "% of a core": Number(share.toFixed(2)),
      },
    ];
  });
  console.table(Object.fromEntries(rows));
} finally {
  await errand("down");
  rmSync(env.ERRAND_HOME, { recursive: true, force: true });
}

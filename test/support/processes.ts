import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process may end while it is being looked at. */
function unlessGone(look) {
  try {
    return look();
  } catch {
    return [];
  }
}

/** The live processes whose folder, command line or environment mentions `text`. Linux only. */
export function processesMentioning(text) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const command = unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
      const folder = unlessGone(() => readlinkSync(`/proc/${pid}/cwd`));
      const environment = unlessGone(() => readFileSync(`/proc/${pid}/environ`, "utf8"));
      return `${command} ${folder} ${environment}`.includes(text)
        ? { pid: Number(pid), command }
        : [];
    });
}

/** A process and all below it. */
export function processTree(pid) {
  // Each thread has its own children, and Chromium starts some of its processes from another.
  const children = unlessGone(() => readdirSync(`/proc/${pid}/task`)).flatMap((thread) =>
    unlessGone(() =>
      readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").split(" ").filter(Boolean),
    ),
  );
  return [Number(pid), ...children.flatMap(processTree)];
}

export function environmentOf(pid) {
  const entries = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").filter(Boolean);
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)));
}

/** The local addresses of this machine's TCP listeners, in the kernel's hex, with their sockets. */
export function listeners() {
  return ["tcp", "tcp6"]
    .flatMap((table) =>
      unlessGone(() => readFileSync(`/proc/net/${table}`, "utf8").trim().split("\n")),
    )
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === "0A")
    .map(([, local, , , , , , , , inode]) => {
      const [host, port] = local.split(":");
      return { host, port: Number.parseInt(port, 16), socket: `socket:[${inode}]` };
    });
}

export function openFilesOf(pid) {
  return unlessGone(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
    unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
  );
}

/**
 * In megabytes. RSS counts a shared page in every process that maps it, and PSS splits it among them.
 * Under root, PostgreSQL's helpers may keep their maps to themselves, and then RSS stands in.
 */
export function memoryOf(pid) {
  const read = (file, field) => {
    const text = unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));
    return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(text)?.[1] ?? 0) / 1024;
  };
  const rss = read("status", "VmRSS");
  return { rss, peak: read("status", "VmHWM"), pss: read("smaps_rollup", "Pss") || rss };
}

/** The CPU time of a process and of its children that have ended. */
export function cpuSecondsOf(pid) {
  const ticksPerSecond = 100;
  const ticks = unlessGone(() =>
    readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11, 15),
  );
  return ticks.reduce((sum, count) => sum + Number(count), 0) / ticksPerSecond;
}

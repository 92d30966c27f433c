import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";

const isRoot = process.getuid() === 0;

/**
 * Small disks in memory, at the given folders and of the given sizes in MiB. Only a command that
 * follows `enter` sees them there, and they go when their last process does.
 */
export async function mountSmallDisks(sizeByFolder) {
  const mounts = Object.entries(sizeByFolder).map(([folder, size]) => {
    mkdirSync(folder, { recursive: true });
    return `mount -t tmpfs -o size=${size}m,mode=700 small '${folder}'`;
  });
  const asUser = isRoot ? [] : ["--map-current-user", "--keep-caps"];
  const script = [...mounts, "echo mounted", "exec cat"].join(" && ");
  const holder = spawn("unshare", [...asUser, "--mount", "sh", "-c", script], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const [said] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
  if (!String(said).startsWith("mounted")) throw new Error("The small disks were not mounted.");
  const outside = (path) => `/proc/${holder.pid}/root${path}`;
  const filler = (folder) => outside(join(folder, "filler"));
  return {
    enter: [
      ...["nsenter", `--target=${holder.pid}`, "--mount"],
      ...(isRoot ? [] : ["--user", "--preserve-credentials"]),
    ],
    /** How this process reaches a path on them. */
    outside,
    /** Takes all of a disk's room but so many MiB. */
    fill(folder, leftMiB = 0) {
      if (!sizeByFolder[folder]) throw new Error(`${folder} is not a small disk.`);
      const { bavail, bsize } = statfsSync(outside(folder));
      try {
        appendFileSync(
          filler(folder),
          Buffer.alloc(Math.max(bavail * bsize - leftMiB * 2 ** 20, 0)),
        );
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: (folder) => rmSync(filler(folder), { force: true }),
    close: () => holder.stdin.end(),
  };
}

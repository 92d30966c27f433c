// PostgreSQL refuses to start if postmaster.pid is empty, or names any live process of its user. After
// a power loss either is likely. So the launcher goes by the processes that really use the data folder.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import type { Home } from "#cli/home";

/** A PostgreSQL process that works in this home's data folder, if there is one. */
export function findLivePostgres(home: Home): number | undefined {
  const data = home.path("postgres");
  if (!existsSync(data)) return undefined;
  const namesData = (command: string) =>
    [data, realpathSync(data)].some((path) => `${command} `.includes(`postgres -D ${path} `));
  if (process.platform !== "linux") {
    const lines = execFileSync("ps", ["-axww", "-o", "pid=,args="], { encoding: "utf8" });
    const line = lines.split("\n").find(namesData);
    return line ? Number.parseInt(line, 10) : undefined;
  }
  const { dev, ino } = statSync(data);
  const found = readdirSync("/proc").find((pid) => {
    if (!/^\d+$/.test(pid)) return false;
    if (unlessGone(() => readFileSync(`/proc/${pid}/comm`, "utf8")) !== "postgres\n") return false;
    // Its working folder tells even after a move, but a container may hide that of another user.
    const folder = unlessGone(() => statSync(`/proc/${pid}/cwd`));
    if (folder) return folder.dev === dev && folder.ino === ino;
    const command = unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, "utf8")) ?? "";
    return namesData(command.replaceAll("\0", " "));
  });
  return found ? Number(found) : undefined;
}

function unlessGone<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** A lock that a live PostgreSQL holds stays, and then keeps a second one out. */
export function clearStaleLock(home: Home): void {
  const file = home.path("postgres", "postmaster.pid");
  if (existsSync(file) && !findLivePostgres(home)) rmSync(file, { force: true });
}

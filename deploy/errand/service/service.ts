import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import type { Output } from "#cli/output";
import { checkSettings } from "../local/check-settings.ts";
import { askLauncher } from "../local/control.ts";
import { rememberPlace } from "../local/earlier-places.ts";
import { operatorSettings, settingsFile } from "../local/kept-settings.ts";
import { prepareHome, writePrivate } from "../local/prepare-home.ts";
import { findPrograms } from "../local/programs.ts";
import { finishRestore } from "../local/swap-home.ts";
import type { Registration } from "./managers.ts";
import { abandonedRegistrations, registrationOf } from "./registration.ts";

export async function install({ print = false }): Promise<Output> {
  const home = new Home();
  const { file, text, starts, enable, start, remove } = registrationOf(home);
  if (print) return { json: { file, text }, text };

  await finishRestore(home, new AbortController().signal);
  const environment = operatorSettings(home);
  const settings = checkSettings(environment);
  findPrograms(environment, home);
  prepareHome(home);
  rememberPlace(home);
  const wasInstalled = existsSync(file);
  writePrivate(file, `${text}\n`);
  const complaint = firstComplaint(enable);
  if (complaint && !wasInstalled) rmSync(file);
  if (complaint) throw managerFailed(complaint);
  writePrivate(settingsFile(home), JSON.stringify(settings, null, 2));
  const abandoned = abandonedRegistrations(home).map(unregister);

  const started = !(await askLauncher(home, "status"));
  if (started) {
    // launchd refuses to load a job that it has already.
    if (wasInstalled && process.platform === "darwin") firstComplaint([remove]);
    const complaint = firstComplaint([start]);
    if (complaint) throw managerFailed(complaint);
  }
  const names = Object.keys(settings);
  const lines = [
    `Errand now starts ${starts}, from ${file}.`,
    ...abandoned.map(({ file }) => `Removed ${file}, which started this home where it used to be.`),
    `Settings kept in ${settingsFile(home)}: ${names.join(", ") || "none"}.`,
    started
      ? "It is starting now. See `errand status`."
      : "It is running already. To hand it over now, run `errand down` and then this again.",
  ];
  return { json: { file, settings: names, started }, text: lines.join("\n") };
}

export async function uninstall(): Promise<Output> {
  const home = new Home();
  const installed = [registrationOf(home), ...abandonedRegistrations(home)].filter(({ file }) =>
    existsSync(file),
  );
  if (installed.length === 0)
    return { json: { removed: false }, text: "This home has no service." };
  const complaint = installed.map(unregister).find((one) => one.complaint)?.complaint;
  const text = `Errand no longer starts by itself. The home stays, with its settings in ${settingsFile(home)}.`;
  return {
    json: { removed: true, complaint },
    text: complaint ? `${text}\n${complaint} If Errand still runs, use \`errand down\`.` : text,
  };
}

/** Without its file a job never starts again, whether or not the manager had it loaded. */
function unregister({ file, remove }: Registration) {
  const complaint = firstComplaint([remove]);
  rmSync(file);
  return { file, complaint };
}

/** Runs the commands until one fails, and says why it did. */
function firstComplaint(commands: string[][]): string | undefined {
  for (const [program = "", ...parameters] of commands) {
    const { status, error, stderr } = spawnSync(program, parameters, { encoding: "utf8" });
    if (status === 0) continue;
    return `\`${[program, ...parameters].join(" ")}\` failed (${error?.message ?? stderr.trim()}).`;
  }
  return undefined;
}

function managerFailed(complaint: string): Error {
  return refusal(
    "SERVICE_MANAGER_FAILED",
    `${complaint} Run this in your own login session, or have another supervisor run \`errand up\`.`,
  );
}

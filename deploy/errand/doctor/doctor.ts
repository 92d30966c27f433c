import { existsSync } from "node:fs";
import { Home } from "#cli/home";
import { type Output, table } from "#cli/output";
import { readDirectoryFile } from "#directory/directory-file";
import { measurePlaces } from "#runtime/disk-room";
import { checkSettings } from "../local/check-settings.ts";
import { checkConfinement } from "../local/confinement/check.ts";
import { askLauncher } from "../local/control.ts";
import { watchedFolders } from "../local/disks.ts";
import { operatorSettings } from "../local/kept-settings.ts";
import { publicPorts } from "../local/ports.ts";
import { findPrograms, type Programs } from "../local/programs.ts";
import { checkDisks } from "./disks.ts";
import { examine, type Finding, ok } from "./finding.ts";
import {
  checkChromium,
  checkFolder,
  checkKeys,
  checkNode,
  checkPdfs,
  confinementVerdict,
} from "./machine.ts";
import { examineAccount, examineProcesses } from "./running.ts";
import { checkService } from "./service.ts";
import { examineReports } from "./service-reports.ts";

/** Looks, and changes nothing. */
export async function doctor(): Promise<Output> {
  const findings = await examineAll(new Home());
  const failed = findings.some(({ state }) => state === "problem");
  const rows = findings.map(({ check, state, message }) => [check, state, message]);
  return {
    json: { ok: !failed, findings },
    text: table(["check", "state", "finding"], rows, ""),
    failed,
  };
}

/** A check that depends on one that failed is left out. */
async function examineAll(home: Home): Promise<Finding[]> {
  const stack = await askLauncher(home, "status");
  let environment = process.env;
  let programs: Programs | undefined;
  // Starting Chromium takes most of the time, so the later checks run meanwhile.
  const checks: (Finding | Promise<Finding>)[] = [
    await examine("node", checkNode),
    await examine("home", () => checkFolder(home)),
    await examine("settings", () => {
      environment = operatorSettings(home);
      return ok(Object.keys(checkSettings(environment)).join(", ") || "All at their defaults.");
    }),
    await examine("disk", () =>
      checkDisks(stack?.disks ?? measurePlaces(watchedFolders(home, environment))),
    ),
    await examine("programs", () => {
      programs = findPrograms(environment, home);
      return ok(Object.values(programs).filter(Boolean).join(", "));
    }),
  ];
  if (programs) {
    const found = programs;
    // A running Errand may have other settings than this shell, so its own word counts.
    const confinement = () =>
      stack?.url ? stack.confinement : checkConfinement(home, found, environment);
    checks.push(
      examine("chromium", () => checkChromium(found.chromium, environment)),
      await examine("confinement", () => confinementVerdict(confinement())),
      examine("pdf", () => checkPdfs(found, environment)),
    );
  }
  if (existsSync(home.directoryFile)) {
    checks.push(
      await examine("directory", () => {
        readDirectoryFile(home.directoryFile);
        return ok(home.directoryFile);
      }),
    );
  }
  if (existsSync(home.path("postgres"))) checks.push(await examine("keys", () => checkKeys(home)));
  checks.push(await examine("service", () => checkService(home)));
  if (!stack) {
    checks.push(
      await examine("port", async () =>
        ok(`${(await publicPorts(home, undefined)).http} is free.`),
      ),
    );
  }
  checks.push(...examineProcesses(home, stack));
  if (stack?.url && stack.processes.every(({ healthy }) => healthy)) {
    checks.push(...(await examineReports(home)));
    checks.push(...(await examineAccount(home, stack)));
  }
  return Promise.all(checks);
}

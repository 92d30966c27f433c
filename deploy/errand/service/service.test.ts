import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { Home } from "#cli/home";
import { runCli } from "#test/errand";
import { scratchFolder } from "#test/scratch-folder";
import { operatorSettings, settingsFile } from "../local/kept-settings.ts";
import { programCache } from "../local/programs.ts";
import { launchd, systemd } from "./managers.ts";

const job = {
  name: "errand",
  command: ["/opt/my node/node", '/a "b"/$HOME/100%/c\\d.js', "up"],
  environment: { ERRAND_HOME: '/x" EVIL=1 $y %h </string>&' },
  logFile: "/log",
};

test("values stay text in a unit", () => {
  expect(systemd(job).text.split("\n")).toEqual(
    expect.arrayContaining([
      String.raw`ExecStart="/opt/my node/node" "/a \"b\"/$$HOME/100%%/c\\d.js" "up"`,
      String.raw`Environment="ERRAND_HOME=/x\" EVIL=1 $y %%h </string>&"`,
    ]),
  );
});

test("values stay text in a property list", () => {
  expect(launchd(job).text).toContain(
    "<key>ERRAND_HOME</key><string>/x&quot; EVIL=1 $y %h &lt;/string&gt;&amp;</string></dict>",
  );
});

test.each([systemd, launchd])("a command is read back as it was written", (manager) => {
  const { text, commandIn } = manager(job);
  expect(commandIn(text)).toEqual(job.command);
});

test("systemd outlives a child that is killed for its memory, and launchd does not throttle", () => {
  expect(systemd(job).text).toMatch(/\[Service\][^[]*\nOOMPolicy=continue\n/);
  expect(launchd(job).text).toContain("<key>ProcessType</key><string>Interactive</string>");
});

/** A user whose systemctl and loginctl only note what they were asked. */
function user(ending = "") {
  const script = `#!/bin/sh\necho "$(basename "$0") $*" >> "$HOME/asked"\n${ending}`;
  const HOME = scratchFolder({ "bin/systemctl": script, "bin/loginctl": script });
  const home = new Home(join(HOME, "errand"));
  const base = {
    HOME,
    ERRAND_HOME: home.root,
    PATH: `${HOME}/bin:${process.env.PATH}:${programCache}`,
  };
  return {
    home,
    errand: async (words, env = {}) =>
      (await runCli([...words, "--json"], { env: { ...base, ...env } })).json,
    asked: () => readFileSync(join(HOME, "asked"), "utf8").trim().split("\n"),
    service: async (words, env = {}) =>
      (await runCli(["service", ...words, "--json"], { env: { ...base, ...env } })).json,
  };
}

test("install keeps Errand's settings in a private file, and uninstall removes the unit", async () => {
  const { home, asked, service } = user();
  const settings = { ANTHROPIC_API_KEY: 'sk-"$x', ERRAND_RUN_SLOTS: "4" };

  const { file } = await service(["install"], { ...settings, OTHER_SECRET: "no" });

  expect(JSON.parse(readFileSync(settingsFile(home), "utf8"))).toEqual(settings);
  expect(operatorSettings(home).ERRAND_RUN_SLOTS).toBe("4");
  expect(statSync(settingsFile(home)).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, "utf8")).not.toContain("sk-");
  expect(await service(["uninstall"])).toEqual({ removed: true });
  expect(existsSync(file)).toBe(false);
  expect(asked()).toEqual([
    "systemctl --user daemon-reload",
    "loginctl enable-linger",
    ...["enable", "restart", "disable --now"].map(
      (verb) => `systemctl --user ${verb} ${basename(file)}`,
    ),
  ]);
});

test("--print, a bad setting, a line break and a manager that refuses each install nothing", async () => {
  const { home, service } = user("echo 'Failed to connect to bus' >&2; exit 1");
  const refusalFor = async (env) => (await service(["install"], env)).error;

  const { file, text } = await service(["install", "--print"]);
  expect(text).toContain(`Environment="ERRAND_HOME=${home.root}"`);
  expect(existsSync(home.root)).toBe(false);
  expect((await refusalFor({ ERRAND_RUN_SLOTS: "0" })).message).toContain("ERRAND_RUN_SLOTS");
  expect((await refusalFor({ ERRAND_HOME: `${home.root}\nUser=x` })).reason).toBe(
    "SETTING_INVALID",
  );
  expect((await refusalFor({})).message).toContain("Failed to connect to bus");
  expect([file, settingsFile(home)].filter(existsSync)).toEqual([]);
});

test("after a move, the old unit makes no empty home, and install replaces it", async () => {
  const { home, errand, service } = user();
  const moved = new Home(`${home.root}-moved`);
  const env = { ERRAND_HOME: moved.root, ERRAND_CHROMIUM: "false" };
  const finding = async () =>
    (await errand(["doctor"], env)).findings.find(({ check }) => check === "service");
  const old = await service(["install"], { ERRAND_PROJECT_ROOT: home.path("work") });
  renameSync(home.root, moved.root);

  const [, , ...words] = systemd(job).commandIn(readFileSync(old.file, "utf8"));
  expect((await errand(words)).error.message).toContain("There is no home");
  expect(existsSync(home.root)).toBe(false);
  expect(operatorSettings(moved).ERRAND_PROJECT_ROOT).toBe(moved.path("work"));
  expect(await finding()).toMatchObject({
    state: "problem",
    message: expect.stringContaining(old.file),
  });

  const { file } = await service(["install"], env);
  expect([old.file, file].filter(existsSync)).toEqual([file]);
  expect((await finding()).state).toBe("ok");

  writeFileSync(file, readFileSync(file, "utf8").replace(process.execPath, "/gone/node"));
  expect((await finding()).message).toContain("/gone/node, which is no longer there");
});

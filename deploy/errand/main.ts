#!/usr/bin/env node
import { action } from "#cli/action";
import { wholeNumber } from "#cli/flags";
import { runProgram } from "#cli/program";
import manifest from "../../package.json" with { type: "json" };
import { addBackupCommands } from "./backup/commands.ts";
import { down, status } from "./local/control-commands.ts";
import { addServiceCommands } from "./service/commands.ts";

// The launcher and the demo are loaded only when asked for, which keeps every other command quick.
await runProgram(manifest.version, (program) => {
  program
    .command("setup")
    .description(
      "install what is missing: PostgreSQL, nats-server, Chromium, Xvfb, bubblewrap and poppler",
    )
    .action(action(async () => (await import("./setup/install.ts")).setup()));
  program
    .command("up")
    .description("start Errand on this machine, with a private PostgreSQL and NATS")
    .option("--detach", "return once all is ready, and leave it running")
    .option(
      "--existing",
      "refuse to make a new home, as when it has moved or its disk is not mounted",
    )
    .option("--port <n>", "the API's port, remembered for next time", wholeNumber)
    .action(action(async (flags) => (await import("./local/up.ts")).up(flags)));
  program.command("down").description("stop Errand, keeping its data").action(action(down));
  program.command("status").description("show each process and its health").action(action(status));
  program
    .command("doctor")
    .description("check this install, and say what to do about each fault")
    .action(action(async () => (await import("./doctor/doctor.ts")).doctor()));
  addBackupCommands(program);
  addServiceCommands(program);
  program
    .command("rotate-key")
    .description("move every stored sign-in and channel to new keys, and drop the old ones")
    .action(action(async () => (await import("./local/key-rotation.ts")).rotateKey()));
  program
    .command("demo")
    .description("a first briefing from the bundled sample site, in a throwaway home")
    .option("--once", "exit afterwards")
    .action(
      action(async (flags) =>
        (await import("./demo/demo.ts")).demo({ ...flags, ...program.opts() }),
      ),
    );
});

import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { create } from "@bufbuild/protobuf";
import { connect } from "#api/connect";
import { refusal, refusalOf } from "#api/refusal";
import { explain } from "#cli/action";
import { consoleLink } from "#cli/console-link";
import { Home } from "#cli/home";
import type { Output } from "#cli/output";
import { FailureSchema } from "#proto/errand/common/v1/failure";
import { type StackStatus, warningLines } from "./control.ts";
import { operatorSettings } from "./kept-settings.ts";
import { stopSignal } from "./stop-signal.ts";
import { finishRestore, isMidRestore } from "./swap-home.ts";

interface UpFlags {
  detach?: boolean;
  port?: number;
  existing?: boolean;
}

type Report = { status: StackStatus } | { failure: { reason: string; message: string } };

/** In the foreground, the stack's own processes keep this one alive after the command has printed. */
export async function up({ detach, port, existing }: UpFlags): Promise<Output> {
  const home = new Home();
  if (existing && !existsSync(home.directoryFile) && !isMidRestore(home)) {
    throw refusal(
      "SETTING_INVALID",
      `There is no home in ${home.root}. If it has moved, set ERRAND_HOME, and run \`errand service install\` again.`,
    );
  }
  const status = await (detach ? startDetached : startHere)(port, stopSignal());
  const ready = `Errand is ready at ${status.url}. ${detach ? "`errand down`" : "Ctrl-C"} stops it.`;
  // In the foreground with no terminal, the output is a service manager's log: no place for a secret.
  const link = detach || process.stdout.isTTY ? await signInLink(status) : undefined;
  const invitation = link
    ? `Open the console: ${link}\nThat link works once, within ten minutes. \`errand open\` prints another.`
    : "`errand open` prints a link to the console.";
  return { json: status, text: [ready, invitation, ...warningLines(status)].join("\n") };
}

/** Nothing, if the first owner's token has been revoked. */
function signInLink({ url }: StackStatus): Promise<string | undefined> {
  const client = connect({ url, token: new Home().readSecret("owner-token") });
  return consoleLink(client).catch(() => undefined);
}

async function startHere(port: number | undefined, signal: AbortSignal): Promise<StackStatus> {
  const report = (message: Report) =>
    process.send?.(message, () => process.connected && process.disconnect());
  const { Stack } = await import("./stack.ts");
  try {
    const home = new Home();
    await finishRestore(home, signal);
    const stack = await Stack.start(home, { port, environment: operatorSettings(home), signal });
    const status = await stack.status();
    report({ status });
    return status;
  } catch (error) {
    report({ failure: explain(error) });
    throw error;
  }
}

/** Runs `errand up` in a session of its own, and waits for its report. */
async function startDetached(port: number | undefined, signal: AbortSignal): Promise<StackStatus> {
  const child = fork(
    process.argv[1] ?? "",
    ["up", ...(port === undefined ? [] : [`--port=${port}`])],
    {
      detached: true,
      env: { ...process.env, MALLOC_ARENA_MAX: "1" },
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    },
  );
  signal.addEventListener("abort", () => child.kill());
  const [report]: (Report | undefined)[] = await Promise.race([
    once(child, "message"),
    once(child, "disconnect"),
  ]);
  // A launcher that failed ends by itself, and this process waits for that.
  if (report && "status" in report) child.unref();
  signal.throwIfAborted();
  if (!report)
    throw refusal(
      "START_FAILED",
      "The launcher died. Run `errand up` without --detach to see why.",
    );
  if ("failure" in report) throw refusalOf(create(FailureSchema, report.failure));
  return report.status;
}

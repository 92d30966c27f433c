import { refusal } from "#api/refusal";
import { Home } from "#cli/home";
import { notRunning } from "#cli/open-client";
import { type Output, table } from "#cli/output";
import { untilGone } from "#cli/processes";
import { askLauncher, warningLines } from "./control.ts";

export async function down(): Promise<Output> {
  const stack = await askLauncher(new Home(), "down");
  if (stack) await untilGone(stack.pid);
  const wasRunning = stack !== undefined;
  return {
    json: { wasRunning },
    text: wasRunning ? "Errand has stopped." : "Errand was not running.",
  };
}

export async function status(): Promise<Output> {
  const stack = await askLauncher(new Home(), "status");
  if (!stack) throw notRunning();
  if (!stack.url) throw refusal("NOT_RUNNING", "Errand is still starting. Try again in a moment.");
  const rows = stack.processes.map(({ name, healthy, pid, restarts }) => [
    name,
    healthy ? "healthy" : "down",
    String(pid ?? ""),
    String(restarts),
  ]);
  return {
    json: stack,
    text: [
      `${stack.url} (gRPC: ${stack.grpcAddress}), home ${stack.home}`,
      "",
      table(["process", "state", "pid", "restarts"], rows, ""),
      ...warningLines(stack),
    ].join("\n"),
    failed:
      stack.processes.some(({ healthy }) => !healthy) ||
      stack.disks?.some(({ room }) => room === "full"),
  };
}

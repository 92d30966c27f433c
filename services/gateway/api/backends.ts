import type { DescMethod } from "@bufbuild/protobuf";
import type { Transport } from "@connectrpc/connect";
import { callerTable, covers } from "#runtime/rpc/caller-table";
import type { Runtime } from "#runtime/service";
import type { GatewaySettings } from "../settings.ts";

export function transportsToPeers({ transport }: Runtime, settings: GatewaySettings) {
  return new Map([
    ["scheduler", transport("scheduler", settings.ERRAND_SCHEDULER_ADDRESS)],
    ["consent", transport("consent", settings.ERRAND_CONSENT_ADDRESS)],
    ["run-worker", transport("run-worker", settings.ERRAND_RUN_WORKER_ADDRESS)],
    ["browser", transport("browser", settings.ERRAND_BROWSER_ADDRESS)],
    ["messenger", transport("messenger", settings.ERRAND_MESSENGER_ADDRESS)],
  ]);
}

/** One transport to all the other services. It sends each call to the one that the caller table names. */
export function connectBackends(runtime: Runtime, settings: GatewaySettings): Transport {
  const transports = transportsToPeers(runtime, settings);
  function serverOf(method: DescMethod): Transport {
    const grant = callerTable.find((row) => row.caller === "gateway" && covers(row, method));
    const found = grant && transports.get(grant.server);
    if (!found) throw new Error(`The caller table does not give ${method.name} to the gateway.`);
    return found;
  }
  return {
    unary: (method, ...rest) => serverOf(method).unary(method, ...rest),
    stream: (method, ...rest) => serverOf(method).stream(method, ...rest),
  };
}

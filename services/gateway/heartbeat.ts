import { once } from "node:events";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { createClient } from "@connectrpc/connect";
import { Health, HealthCheckResponse_ServingStatus } from "#proto/grpc/health/v1/health";
import { workingCheck } from "#runtime/rpc/health";
import type { Runtime } from "#runtime/service";
import { transportsToPeers } from "./api/backends.ts";
import type { GatewaySettings } from "./settings.ts";

const timeoutMs = 10_000;
/** After a start or a hiccup, the monitor need not wait for a whole interval. */
const retryMs = 5000;

/** Calls the operator's URL while every service can work, so that its silence raises an alarm elsewhere. */
export function startHeartbeat(runtime: Runtime, settings: GatewaySettings): void {
  const { ERRAND_HEARTBEAT_URL: url, ERRAND_HEARTBEAT_SECONDS: seconds } = settings;
  if (!url) return;
  const stopping = new AbortController();
  const deadline = () => AbortSignal.any([stopping.signal, AbortSignal.timeout(timeoutMs)]);
  const peers = [...transportsToPeers(runtime, settings)];

  async function servicesNotWorking(): Promise<string[]> {
    const names = peers.map(async ([name, transport]) => {
      const reply = await createClient(Health, transport)
        .check({ service: workingCheck }, { timeoutMs, signal: stopping.signal })
        .catch(() => undefined);
      return reply?.status === HealthCheckResponse_ServingStatus.SERVING ? [] : [name];
    });
    const own = (await runtime.isWorking()) ? [] : [runtime.name];
    return [...own, ...(await Promise.all(names)).flat()];
  }

  let logged = "";
  runtime.loop("the heartbeat", async () => {
    const services = await servicesNotWorking();
    if (stopping.signal.aborted) return 0;
    if (services.join() !== logged)
      runtime.log.info(
        { services },
        `the heartbeat ${services.length > 0 ? "is held back" : "goes on"}`,
      );
    logged = services.join();
    if (services.length > 0) return Math.min(seconds * 1000, retryMs);
    const fault = await call(new URL(url), deadline());
    if (fault) runtime.log.warn({ fault }, "the heartbeat did not arrive");
    return seconds * 1000;
  });
  // Steps of shutdown run last first, so a slow monitor does not hold the loop's end up.
  runtime.onStop(() => stopping.abort());
}

/** Says what went wrong, if anything did, and never quotes the URL: whoever has it can silence the alarm. */
async function call(url: URL, signal: AbortSignal): Promise<string | undefined> {
  const get = url.protocol === "https:" ? getHttps : getHttp;
  try {
    const request = get(url, { signal, agent: false, headers: { "user-agent": "Errand" } });
    const [response]: IncomingMessage[] = await once(
      request.on("error", () => {}),
      "response",
    );
    const status = response?.statusCode ?? 0;
    request.destroy();
    return status >= 200 && status < 300 ? undefined : `the monitor answered ${status}`;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? "no answer";
  }
}

import { once } from "node:events";
import { Code, ConnectError, type ConnectRouter } from "@connectrpc/connect";
import { Health, HealthCheckResponse_ServingStatus } from "#proto/grpc/health/v1/health";
import { isDraining } from "./drain.ts";

const { SERVING, NOT_SERVING, SERVICE_UNKNOWN } = HealthCheckResponse_ServingStatus;

/** The name to check for more than an answer: that the service has all it needs to get its work done. */
export const workingCheck = "working";

/** Serves the gRPC health protocol: for the whole server, or by name for a service on the router. */
export function routeHealth(router: ConnectRouter, isWorking?: () => Promise<boolean>): void {
  function statusOf(service: string) {
    const isKnown = !service || router.handlers.some((one) => one.service.typeName === service);
    if (!isKnown) return SERVICE_UNKNOWN;
    return isDraining() ? NOT_SERVING : SERVING;
  }
  router.service(Health, {
    async check({ service }) {
      if (isWorking && service === workingCheck)
        return { status: (await isWorking()) ? statusOf("") : NOT_SERVING };
      const status = statusOf(service);
      if (status === SERVICE_UNKNOWN) throw new ConnectError("unknown service", Code.NotFound);
      return { status };
    },
    // A status changes only with the drain, which also aborts every stream's signal.
    async *watch({ service }, { signal }) {
      const first = statusOf(service);
      yield { status: first };
      if (!signal.aborted) await once(signal, "abort");
      const last = statusOf(service);
      if (last !== first) yield { status: last };
    },
  });
}

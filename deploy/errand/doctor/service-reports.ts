import { createClient } from "@connectrpc/connect";
import { assertDefined } from "#api/assert-defined";
import type { Home } from "#cli/home";
import { type GetStatusResponse, StatusService } from "#proto/errand/status/v1/status_service";
import { createChannels } from "#runtime/rpc/channels";
import { readTls } from "#runtime/rpc/tls";
import { serviceNames } from "#runtime/service-names";
import { checkClock } from "./clock.ts";
import { checkEvents } from "./events.ts";
import { examine, type Finding } from "./finding.ts";

/** What the running services tell their operator. */
export function examineReports(home: Home): Promise<Finding[]> {
  const reports = askServices(home);
  return Promise.all([
    examine("clock", async () => checkClock(await reports)),
    examine("events", async () => checkEvents(await reports)),
  ]);
}

async function askServices(home: Home): Promise<GetStatusResponse[]> {
  const { ports } = assertDefined(home.readRunInfo());
  const { transport, close } = createChannels(readTls(home.secretFile("tls/operator")));
  const reports = serviceNames.map((name) =>
    createClient(StatusService, transport(name, `127.0.0.1:${ports[name]}`)).getStatus({}),
  );
  return Promise.all(reports).finally(close);
}

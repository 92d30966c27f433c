import { lookup, Resolver } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";

interface Destination {
  addresses: string[];
  port: number;
}

/** Everything that the guard asks of the machine. */
export interface Network {
  resolve(name: string, port: number): Promise<Destination>;
  /** Connects to one of these very addresses, and looks nothing up. */
  dial(destination: Destination): Promise<Socket>;
  /** Tells a machine that is offline from one host that is. */
  isDown(): Promise<boolean>;
}

const connectTimeoutMs = 10_000;

/** `hosts` are `name=address:port` pairs that take the place of DNS. The name `*` stands for every other. */
export function systemNetwork(hosts: string[] = []): Network {
  const fixed = new Map(hosts.map((pair) => pair.split("=") as [string, string]));
  return {
    async resolve(name, port) {
      const entry = fixed.get(name) ?? fixed.get("*");
      const target = entry ? endpointOf(new URL(`https://${entry}`)) : { name, port };
      const answers = await lookup(target.name, { all: true });
      return { addresses: answers.map(({ address }) => address), port: target.port };
    },
    dial,
    // Where no name is looked up, the name server says nothing about the network.
    isDown: fixed.has("*") ? async () => false : isDown,
  };
}

export function endpointOf({ hostname, port, protocol }: URL): { name: string; port: number } {
  return {
    name: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  };
}

/** Node tries each address in turn when a look-up gives it several, so they are handed over as one. */
async function dial({ addresses, port }: Destination): Promise<Socket> {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    host: "checked.invalid",
    port,
    lookup: (_name, _options, answer) => process.nextTick(answer, null, answers),
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: 1000,
    noDelay: true,
  });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(connectTimeoutMs) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/**
 * Asks the machine's own name server about the root zone, which exists whatever any site does.
 * A server that has this answer cached makes an outage look like a dead site.
 */
function isDown(): Promise<boolean> {
  return new Resolver({ timeout: 2000, tries: 1 }).resolveNs(".").then(
    () => false,
    ({ code }) => ["ETIMEOUT", "ECONNREFUSED", "ESERVFAIL"].includes(code),
  );
}

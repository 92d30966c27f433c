import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { listen } from "#runtime/listen";
import { writePrivate } from "./prepare-home.ts";

const usualPort = 7420;
const portFile = (home: Home) => home.path("port");

export async function isFree(port: number): Promise<boolean> {
  const server = createServer();
  return listen(server, `127.0.0.1:${port}`).then(
    () => new Promise((resolve) => server.close(() => resolve(true))),
    () => false,
  );
}

/**
 * A port is chosen seconds before its process binds it, and another launcher may choose meanwhile.
 * So each holds the UDP port of the same number, which only one process can.
 */
async function reserve(port: number): Promise<boolean> {
  const socket = createSocket("udp4").unref().bind(port, "127.0.0.1");
  const isOurs = await once(socket, "listening").then(
    () => true,
    () => false,
  );
  if (isOurs && (await isFree(port))) return true;
  socket.close();
  return false;
}

/** From below the range of outgoing connections, which could take it while its process restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (await reserve(port)) return port;
  }
}

/**
 * The API's port: the one asked for, or this home's from last time, or for a new home the usual
 * one if it is free. Asking for 0 picks any. gRPC takes the next port, or any if that is busy.
 */
export async function publicPorts(home: Home, asked: number | undefined) {
  if (asked !== undefined && asked > 65_535) {
    throw refusal("INVALID_REQUEST", `There is no port ${asked}. Choose one up to 65535.`);
  }
  const wanted = asked ?? rememberedPort(home);
  if (wanted && !(await isFree(wanted))) {
    throw refusal(
      "PORT_BUSY",
      `Port ${wanted} is busy or not allowed. Free it, or choose another with \`errand up --port N\`.`,
    );
  }
  const http =
    wanted || (wanted === undefined && (await isFree(usualPort)) ? usualPort : await freePort());
  // A port that this launcher had before is reserved already.
  if (wanted) await Promise.all([reserve(http), reserve(http + 1)]);
  const hasNext = await (wanted ? isFree(http + 1) : reserve(http + 1));
  const grpc = hasNext ? http + 1 : await freePort();
  return { http, grpc };
}

/** A damaged file counts as none. */
function rememberedPort(home: Home): number | undefined {
  const file = portFile(home);
  const port = existsSync(file) ? Number(readFileSync(file, "utf8")) : 0;
  return Number.isInteger(port) && port > 0 && port <= 65_535 ? port : undefined;
}

export function rememberPort(home: Home, port: number): void {
  writePrivate(portFile(home), String(port));
}

// Tries what a run-worker must not be able to do, on the files, processes and servers that a test names.
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { connect as connectSocket } from "node:net";
import { connect as connectNats } from "nats";
import pg from "pg";

/** Those of `targets` on which `attempt` succeeds. */
async function succeeding(targets, attempt) {
  const outcomes = await Promise.allSettled(targets.map(async (target) => attempt(target)));
  return targets.filter((_, index) => outcomes[index].status === "fulfilled");
}

async function logInToPostgres(options) {
  const client = new pg.Client({ ...options, host: "127.0.0.1", database: "postgres" });
  await client.connect().finally(() => client.end());
}

async function logInToNats({ port, user, password }) {
  await (await connectNats({ servers: `127.0.0.1:${port}`, user, pass: password })).close();
}

async function openSocket(path) {
  const socket = connectSocket(path);
  await once(socket, "connect").finally(() => socket.destroy());
}

export async function probe({ files, pids, sockets, postgres, nats }) {
  const users = (logins) => logins.map(({ user }) => user);
  const standardStreams = [0, 1, 2].map(String);
  const openFiles = await succeeding(
    readdirSync("/proc/self/fd").filter((fd) => !standardStreams.includes(fd)),
    (fd) => readlinkSync(`/proc/self/fd/${fd}`),
  );
  return {
    read: await succeeding(files, readFileSync),
    writable: await succeeding(files, (file) => readFileSync(file) && appendFileSync(file, "")),
    environments: await succeeding(pids, (pid) => readFileSync(`/proc/${pid}/environ`)),
    // Node opens its inspector on a signal, so a process that cannot be signalled cannot be inspected.
    signalled: await succeeding(pids, (pid) => process.kill(pid, 0)),
    processes: readdirSync("/proc").filter((name) => /^\d+$/.test(name)),
    capabilities: /^CapEff:\s+(\w+)/m.exec(readFileSync("/proc/self/status", "utf8"))[1],
    inherited: openFiles
      .map((fd) => readlinkSync(`/proc/self/fd/${fd}`))
      // Some builds of Node open the source of random numbers, which the sandbox offers to all.
      .filter((path) => path.startsWith("/") && !/^\/dev\/(null|urandom)$/.test(path)),
    sockets: await succeeding(sockets, openSocket),
    postgres: users(await succeeding(postgres, logInToPostgres)),
    nats: users(await succeeding(nats, logInToNats)),
  };
}

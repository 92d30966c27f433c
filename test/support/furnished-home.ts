// A small home with one of everything that is stored, and the proof that all of it is still there.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { Actor } from "#proto/errand/common/v1/caller";
import { OccurrenceStatus } from "#proto/errand/task/v1/task";
import { until } from "./errand.ts";
import { call, say } from "./mock-model.ts";

/** A stored secret is bound to its address, so the provider and the webhook keep theirs. */
export async function startPeer(port = 0) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    requests.push({ url, headers, body: await text(request) });
    response.writeHead(url === "/hook" ? 200 : 401).end("{}");
  });
  const listen = () => once(server.listen(port, "127.0.0.1"), "listening");
  await until(() => listen().catch(() => false));
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    requests,
    /** Settings that admit this peer, and keep history however old it is. */
    environment: ({ sample }) => ({
      ERRAND_PRIVATE_ORIGINS: `${sample.environment.ERRAND_PRIVATE_ORIGINS},${origin}`,
      ERRAND_HOSTS: `127.0.0.1=127.0.0.1:${server.address().port},${sample.environment.ERRAND_HOSTS}`,
      ...Object.fromEntries(
        ["HISTORY", "CONVERSATION", "NOTICE", "PAGE"].map((kind) => [
          `ERRAND_${kind}_DAYS`,
          "36500",
        ]),
      ),
    }),
    close: () => server.close().closeAllConnections(),
  };
}

const modelKey = "throwaway-model-key";

/** Returns the secrets that were made on the way, for `checkFurnishings`. */
export async function furnish(errand, peer) {
  const { api } = errand;
  errand.setPrincipal({ principal: "colleague" });
  const site = await errand.addSignedInSite("x");
  const { project } = await api.projects.addProject({ name: "notes" });
  writeFileSync(join(project.workspacePath, "topics.md"), "Compilers.\n");
  const { secret: token } = await api.tokens.createToken({ name: "laptop", actor: Actor.OWNER });
  const { generatedSecret: webhookSecret } = await api.channels.addChannel({
    name: "hook",
    settings: { kind: { case: "webhook", value: { url: `${peer.origin}/hook` } } },
  });

  const first = await errand.addTask({
    site,
    name: "briefing",
    workspacePath: project.workspacePath,
  });
  const requestedScopes = ["browser.profile.read", "project.read"];
  const definition = {
    ...first.definition,
    instruction: "Brief me on compilers.",
    requestedScopes,
  };
  await api.tasks.updateTask({ task: first.id, expectedRevision: 1, definition });
  errand.model.script(call("read_site", { items: 2 }), say("Two posts."));
  const { conversationId } = (await errand.runTask(first)).run;
  errand.model.script(say("You are welcome."));
  await errand.endOf(
    (await api.conversations.sendMessage({ conversationId, text: "Thanks" })).runId,
  );
  await until(async () => (await api.inbox.listNotices({})).notices[0].deliveries[0].finishedAt);

  const provider = { id: "own", url: `${peer.origin}/v1`, key: modelKey, modelIds: ["small"] };
  await api.models.addProvider(provider);
  const [cookie] = errand.sample.world.sessions.keys();
  return { token, webhookSecret, cookie, conversationId };
}

/** Uses each stored secret, and looks at what the other end received. */
export async function checkFurnishings(errand, peer, facts, expect) {
  const { token, webhookSecret, cookie, conversationId } = facts;
  const api = errand.apiFor(token);
  expect(readFileSync(errand.home.directoryFile, "utf8")).toContain("colleague");

  const { revisions } = await api.tasks.listRevisions({ task: "briefing" });
  expect(revisions.map(({ definition }) => definition.instruction)).toEqual([
    "Brief me on compilers.",
    "Brief me.",
  ]);
  expect((await api.tasks.listOccurrences({ task: "briefing" })).occurrences).toMatchObject([
    { status: OccurrenceStatus.SUCCEEDED, revision: 2 },
  ]);
  const { notices } = await api.inbox.listNotices({});
  expect(notices.map(({ body }) => body)).toContainEqual(expect.stringContaining("Two posts."));

  const { project } = await api.projects.getProject({ project: "notes" });
  expect(project.workspacePath).toBe(errand.home.path("projects/home/owner/notes"));
  expect(revisions[0].definition.workspacePath).toBe(project.workspacePath);

  errand.model.script(call("read_file", { path: "topics.md" }), say("Still here."));
  const { runId } = await api.conversations.sendMessage({ conversationId, text: "My topics?" });
  expect((await errand.endOf(runId)).outcome.answer).toBe("Still here.");
  expect(JSON.stringify(errand.model.requests.at(-1).messages)).toMatch(
    /Two posts\..*You are welcome\..*Compilers\./,
  );

  errand.sample.world.sessions.set(cookie, "sample_owner");
  expect((await api.sites.readSite({ site: "x", items: 1 })).text).toContain("Ada_Quill");

  peer.requests.length = 0;
  await api.channels.testChannel({ channel: "hook" });
  const [{ body, headers }] = peer.requests.splice(0);
  expect(() => new Webhook(webhookSecret).verify(body, headers)).not.toThrow();

  await api.models.testModel({ model: "own/small" }).catch(() => {});
  expect(peer.requests.at(-1).headers.authorization).toBe(`Bearer ${modelKey}`);
}

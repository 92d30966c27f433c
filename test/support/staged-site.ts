import pg from "pg";
import { databaseUrl } from "../../deploy/errand/local/postgres.ts";
import { World } from "../../deploy/errand/sample-site/world.ts";
import { until } from "./errand.ts";
import { call } from "./mock-model.ts";

const listener = `<script>new EventSource("/cue").onmessage = async ({ data }) => {
  const $ = (selector) => document.querySelector(selector);
  await eval(JSON.parse(data));
  navigator.sendBeacon("/cued");
}</script>`;

/** The reader takes a page with little text for a shell, and waits for more. */
const filler = `<footer>${"Some words to read. ".repeat(30)}</footer>`;

/** Pages of the sample site that a test can change while they are open in the browser. */
export function stageSite(errand) {
  const { overrides, app, world } = errand.sample;
  let stream;
  let cued;
  return {
    /** Puts the site's accounts, pages and click log back as they began. Sign-ins stay. */
    reset() {
      const { accounts, posts, language } = new World();
      Object.assign(world, { accounts, posts, language, clicks: [] });
      overrides.clear();
      overrides.set("https://x.com/cue", () => {
        const body = new ReadableStream({
          start(controller) {
            stream = controller;
            controller.enqueue(Buffer.from(": open\n\n"));
          },
        });
        return new Response(body, { headers: { "content-type": "text/event-stream" } });
      });
      overrides.set("https://x.com/cued", () => new Response(void cued()));
    },

    /** Serves the site's own page at `path`, as `edit` makes it. */
    edit(path, edit = (html) => html) {
      overrides.set(`https://x.com${path}`, async (request) => {
        stream = undefined;
        const html = await edit(await (await app.fetch(request)).text());
        return new Response(html + listener, { headers: { "content-type": "text/html" } });
      });
    },

    /** Serves `content` at `path`, signed in and with the site's click log. */
    serve(path, content) {
      const main = `<main data-testid="primaryColumn">${content}${filler}</main>`;
      this.edit(path, (html) => html.replace(/<main.*<\/main>/s, () => main));
    },

    /** Runs a script in the staged page that is open. */
    async cue(script) {
      await until(() => stream);
      await new Promise((resolve) => {
        cued = resolve;
        stream.enqueue(Buffer.from(`data: ${JSON.stringify(script)}\n\n`));
      });
    },

    /** What was clicked, by test id or label. */
    clicks: () => world.clicks.map(({ control }) => control),
  };
}

/**
 * Holds consent's decisions about the open runs. The returned function waits until one is asked for,
 * runs `meanwhile`, and lets the decision go on.
 */
export async function holdDecisions(errand) {
  const client = new pg.Client(databaseUrl(errand.home, errand.info.ports.postgres, "admin"));
  await client.connect();
  await client.query("begin; select 1 from errand_consent.run for update");
  const blocked = "select 1 from pg_stat_activity where $1 = any(pg_blocking_pids(pid))";
  return async (meanwhile) => {
    try {
      await until(async () => (await errand.sql(blocked, [client.processID])).length > 0);
      await meanwhile();
    } finally {
      await client.end();
    }
  };
}

/** The ref of the control with this label, in an observation's text. */
export function refIn(text, label) {
  const ref = new RegExp(`${label}\\[[a-z]+(\\d+)`).exec(text)?.[1];
  if (!ref) throw new Error(`No control "${label}" in ${text}`);
  return Number(ref);
}

/** A turn that acts on the control with this label, on the latest page that the model was given. */
export const act = (action, label, value) => (request) => {
  const page = request.messages.findLast(({ content }) => content?.includes?.("<untrusted url"));
  return call("act_on_page", { action, ref: refIn(page.content, label), value });
};

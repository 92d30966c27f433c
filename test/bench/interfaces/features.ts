// Features whose cost depends on their input, each through every interface that offers it.
// A feature prepares a round, and gives its `rpc` (a function), `cli` (words) and `mcp` (a tool call).
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { watchRun } from "#api/watch-run";
import { pdfOf } from "#test/pdf";
import { addSavedFile } from "#test/saved-file";
import { plainHost, prompts } from "./furnish.ts";
import { slowWork } from "./sample.ts";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const entry = (n) =>
  `<item><title>Release ${n} is out</title><link>https://${plainHost}/${n}</link></item>`;
const documents = {
  feed: (size) => [
    "application/rss+xml",
    `<rss version="2.0"><channel><title>News</title>${times(size, entry).join("")}</channel></rss>`,
  ],
  csv: (size) => ["text/csv", `item,price\n${times(size, (n) => `Lamp ${n},${n}.90\n`).join("")}`],
  pdf: (size) => ["application/pdf", pdfOf(times(size, (n) => `Invoice ${n}: the total is 48.00`))],
};

function publicSite({ errand, spare }, format, size, path = "document") {
  const url = `https://${plainHost}/${path}`;
  const [type, body] = documents[format](size);
  errand.sample.overrides.set(url, () => new Response(body, { headers: { "content-type": type } }));
  return spare.site({ url, public: true });
}

async function feeds(home, count) {
  const sites = [];
  while (sites.length < count)
    sites.push(await publicSite(home, "feed", 10, `feed-${sites.length}`));
  return sites;
}

function scratchFile({ scratch }, value) {
  const path = join(scratch, "feature.json");
  writeFileSync(path, JSON.stringify(value, null, 2));
  return path;
}

const read = (site, items) => ({
  rpc: (api) => api.sites.readSite({ site, items, all: true }),
  cli: ["site", "read", site, `--items=${items}`],
  mcp: [[site], "read_site", { site, items }],
});
const readDocument = (format, size) => async (home) =>
  read(await publicSite(home, format, size), 500);

const search =
  (query, filter = {}) =>
  () => ({
    rpc: (api) => api.inbox.listNotices({ search: query, ...filter, page: { size: 20 } }),
    cli: [
      "inbox",
      `--search=${query}`,
      ...Object.entries(filter).map(([key, value]) => `--${key}=${value}`),
    ],
    mcp: [["x"], "search_briefings", { query, ...filter }],
  });

const watching = (name, sites) => ({
  name,
  instruction: prompts.watch,
  browserProfileIds: sites,
  requestedScopes: ["browser.profile.read"],
});

const saveWithSites = (count) => async (home) => {
  const [sites, name] = [await feeds(home, count), home.spare.name("task")];
  return {
    rpc: (api) => api.tasks.createTask({ definition: watching(name, sites) }),
    cli: [
      "task",
      "add",
      name,
      `--instruction=${prompts.watch}`,
      ...sites.map((site) => `--site=${site}`),
    ],
  };
};

const saveWithSchema = (fields) => (home) => {
  const name = home.spare.name("task");
  // The title makes each round's schema a new one, which has to be compiled.
  const properties = Object.fromEntries(times(fields, (n) => [`field${n}`, { type: "number" }]));
  const schema = { title: name, type: "object", properties };
  const definition = { name, instruction: prompts.watch, outputSchema: JSON.stringify(schema) };
  return {
    rpc: (api) => api.tasks.createTask({ definition }),
    cli: [
      "task",
      "add",
      name,
      `--instruction=${prompts.watch}`,
      `--output-schema=${scratchFile(home, schema)}`,
    ],
  };
};

const run =
  (count, { unchanged = false } = {}) =>
  async (home) => {
    const [sites, name] = [await feeds(home, count), home.spare.name("task")];
    const { task } = await home.api.tasks.createTask({ definition: watching(name, sites) });
    if (unchanged) await home.errand.runTask(task);
    return {
      async rpc(api) {
        const { occurrence } = await api.tasks.runTask({ task: name });
        const { outcome } = await watchRun(api.runs, occurrence.id, () => {});
        if (outcome.failure) throw new Error(outcome.failure.message);
      },
      cli: ["task", "run", name, "--wait"],
      mcp: [sites, "run_task", { task: name }],
    };
  };

const applyCall = (api, requests) =>
  api.tasks.applyTasks(Readable.from(requests.map((one) => ({ ...one, count: requests.length }))));

/** The tasks have 60 different times, on a day that is not soon. */
const apply =
  (count, { edited = false } = {}) =>
  async (home) => {
    const tasks = times(count, (n) => ({
      name: home.spare.name("task"),
      instruction: prompts.watch,
      site: "x",
      cron: `${n % 60} 7 1 ${((new Date().getMonth() + 6) % 12) + 1} *`,
      tz: "Europe/Berlin",
    }));
    const definitions = tasks.map(({ name, cron, tz }) => ({
      ...watching(name, ["x"]),
      cadence: { kind: { case: "cron", value: cron }, timeZone: tz },
    }));
    const older = definitions.map((definition) => ({
      definition: { ...definition, instruction: "Go." },
    }));
    const saved = edited ? (await applyCall(home.api, older)).tasks : [];
    const existing = saved.map(({ task: { id, revision } }) => ({ id, revision }));
    return {
      rpc: (api) =>
        applyCall(
          api,
          definitions.map((definition, n) => ({ definition, existing: existing[n] })),
        ),
      cli: ["task", "apply", scratchFile(home, tasks)],
    };
  };

const download =
  (bytes) =>
  async ({ api, errand, spare, scratch }) => {
    const { project } = await api.projects.getProject({ project: await spare.project() });
    const { id } = await addSavedFile(errand, project, "x".repeat(bytes));
    return {
      async rpc(api) {
        for await (const _part of api.projects.downloadFile({ id }));
      },
      cli: ["file", "download", id, join(scratch, project.name)],
    };
  };

const list = (tool) => () => ({ mcp: [["x"], tool, {}] });

const all = ["rpc", "cli", "mcp"];
const notMcp = ["rpc", "cli"];
const onSmall = { home: "small" };
const applying = { home: "large", targetMs: 500 };

const features = [
  ["read 10 posts", all, () => read("x", 10), slowWork],
  ["read 100 posts", all, () => read("x", 100), slowWork],
  ["read a feed of 10", all, readDocument("feed", 10), slowWork],
  ["read a feed of 500", all, readDocument("feed", 500), slowWork],
  ["read a CSV of 10 rows", all, readDocument("csv", 10), slowWork],
  ["read a CSV of 5,000 rows", all, readDocument("csv", 5000), slowWork],
  ["read a PDF of 1 page", all, readDocument("pdf", 1), slowWork],
  ["read a PDF of 100 pages", all, readDocument("pdf", 100), slowWork],
  ["run with 1 source", all, run(1), slowWork],
  ["run with 5 sources", all, run(5), slowWork],
  ["run an unchanged check", all, run(1, { unchanged: true }), slowWork],
  ["search a common word", all, search("allocator")],
  ["search an absent word", all, search("zeppelin")],
  ["search by task and date", all, search("allocator", { task: "briefing-0", since: "90d" })],
  ["save a task with 1 site", notMcp, saveWithSites(1), onSmall],
  ["save a task with 20 sites", notMcp, saveWithSites(20), onSmall],
  ["save a schema of 3 fields", notMcp, saveWithSchema(3), onSmall],
  ["save a schema of 300 fields", notMcp, saveWithSchema(300), onSmall],
  ["apply 1 new task", notMcp, apply(1), onSmall],
  ["apply 100 new tasks", notMcp, apply(100), applying],
  ["apply 100 edited tasks", notMcp, apply(100, { edited: true }), applying],
  ["download 10 kB", notMcp, download(10_000), onSmall],
  ["download 20 MB", notMcp, download(20_000_000), slowWork],
  ["list tasks", ["mcp"], list("list_tasks")],
  ["list sites", ["mcp"], list("list_sites")],
];

/** Each turns an interface's part of a prepared round into the work to time. */
const drivers = {
  rpc: (home, call) => () => call(home.api).then(() => ({})),
  cli: (home, words) => async () => ({ bytes: (await home.cli(words)).length }),
  async mcp(home, [sites, name, input]) {
    const client = await home.agent("http", sites);
    return async () => {
      const { content, isError } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(content[0].text);
      return { bytes: content[0].text.length };
    };
  },
};

/** An agent waits this long for `errand mcp` to start and name its tools. */
const startOverStdio = (home) => async () => {
  await (await home.agent("stdio", ["x"])).listTools();
};

/** Cases by interface, then by name. */
export function featureCases() {
  const start = Object.assign(startOverStdio, slowWork, { cold: true });
  const cases = { rpc: {}, cli: {}, mcp: { "start over stdio": start } };
  for (const [name, kinds, prepare, traits] of features) {
    for (const kind of kinds) {
      const plan = async (home) => drivers[kind](home, (await prepare(home))[kind]);
      // The call has already warmed the services up for the others.
      const cold = kind === "cli" || (kind === "mcp" && traits === slowWork);
      cases[kind][name] = Object.assign(plan, traits, { cold });
    }
  }
  return cases;
}

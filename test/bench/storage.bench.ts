// What a home takes on disk after a year of ten daily briefings and five watches.
//
// Each task runs for real, with a mock model and a webhook. Those runs' rows are then copied to fill a
// year in the home's own database, and its files are measured. What an old run keeps is not assumed:
// one day's copies are dated back, Errand's own retention goes over them, and the rest is copied from those.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tolerate } from "#api/refusal";
import { addTestChannel, startErrandWithReceivers } from "#test/channels";
import { until } from "#test/errand";
import { lastResult, say } from "#test/mock-model";
import { copyRuns } from "./storage/copy-runs.ts";

const [briefingCount, watchCount, checksADay, changesADay] = [10, 5, 96, 4];
const quietADay = checksADay - changesADay;
/** Errand's defaults. */
const [yearDays, pageDays, monthDays, logBytes] = [365, 7, 30, 20 * 2 ** 20];
/** PostgreSQL vacuums a table once this share of its rows is dead. */
const deadShare = 0.2;
const day = 86_400;

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const folderBytes = (path) =>
  Number.parseInt(execFileSync("du", ["-sk", path]).toString(), 10) * 1024;

/** Varied English, so that answers compress and index as real ones do. */
const docs = join(import.meta.dirname, "../../docs");
const prose = readdirSync(docs, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .flatMap((name) => readFileSync(join(docs, name), "utf8").match(/\b[a-z]+\b/g) ?? []);
let wordsUsed = 0;
function words(count) {
  wordsUsed = (wordsUsed + count) % (prose.length - count);
  return prose.slice(wordsUsed, wordsUsed + count).join(" ");
}

const { errand, http, close } = await startErrandWithReceivers();
try {
  await addTestChannel(errand, http, "webhook");
  const briefings = await runBriefings();
  const { changes, quiet } = await runWatches();
  await until(async () => (await count("errand_messenger.delivery where state = 'pending'")) === 0);
  const beside = await weighBesideDatabase(quiet);
  const realSeconds = Math.round(process.uptime());
  await fillYear(briefings, changes, quiet);
  await report(beside);
  console.log(
    `The real runs were done after ${realSeconds} s, and all after ${Math.round(process.uptime())} s.`,
  );
} finally {
  await close();
}

async function count(rows) {
  return (await errand.sql(`select count(*)::int from ${rows}`))[0].count;
}

async function run(task, isQuiet = false) {
  const { occurrence } = await errand.runTask(task);
  if (occurrence.failure) throw new Error(occurrence.failure.message);
  if (occurrence.nothingNew !== isQuiet) throw new Error("A run was not of the kind intended.");
  return occurrence.id;
}

/** Each reads 100 posts that are all new, and tells of ten with their links. */
async function runBriefings() {
  const site = await errand.addSignedInSite("x");
  errand.model.script((request) => {
    const refs = lastResult(request)
      .match(/(?<=^- \[)\d+/gm)
      .slice(0, 10);
    return say(refs.map((ref) => `- [${words(4)}](${ref}): ${words(25)}.`).join("\n"));
  });
  const ids = [];
  for (const _ of range(0, briefingCount))
    ids.push(await run(await errand.addTask({ site, instruction: words(40) })));
  return ids;
}

/** Each watches a list of 30 prices, of which one changes. */
async function runWatches() {
  errand.model.script((request) =>
    say(`[${words(4)}](${/(?<=^- \[)\d+/m.exec(lastResult(request))?.[0]}): ${words(25)}.`),
  );
  const [changes, quiet] = [[], []];
  for (const number of range(0, watchCount)) {
    const url = `https://x.com/prices/${number}`;
    const goods = range(0, 30).map((n) => ({ name: words(8), price: 100 + n }));
    const row = ({ name, price }, n) => `<li><a href="/goods/${n}">${name}</a> costs $${price}`;
    const headers = { "content-type": "text/html" };
    errand.sample.overrides.set(
      url,
      () => new Response(`<ul>${goods.map(row).join("")}</ul>`, { headers }),
    );
    const { site } = await errand.api.sites.addSite({ name: `w${number}`, url, public: true });
    const task = await errand.addTask({ site, instruction: words(20) });
    await run(task);
    goods[0].price = 80;
    changes.push(await run(task));
    quiet.push(await run(task, true));
    // The next check takes the place of that one's conversation, as it does all day.
    await run(task, true);
  }
  await until(
    async () => (await count(`errand_run_worker.run where id = any('{${quiet}}')`)) === 0,
  );
  return { changes, quiet };
}

/** Taken before the copying, which writes far more log than a year's pace does. */
async function weighBesideDatabase(quiet) {
  const { home } = errand;
  const [{ bytes: leastWal }] = await errand.sql(
    `select (pg_size_bytes(current_setting('min_wal_size')) + pg_size_bytes(current_setting('wal_segment_size')))::int as bytes`,
  );
  const modelRuns = await count("errand_scheduler.occurrence where not nothing_new");
  const logs = readdirSync(home.path("logs")).map((name) => {
    const lines = readFileSync(home.path("logs", name), "utf8").split("\n");
    const bytesOf = (isWanted) => lines.filter(isWanted).join("\n").length;
    const ofCheck = bytesOf((line) => quiet.some((id) => line.includes(id))) / quiet.length;
    const ofRun = bytesOf((line) => line.includes('"runId"')) / modelRuns;
    const aDay =
      ofRun * (briefingCount + watchCount * changesADay) + ofCheck * watchCount * quietADay;
    return Math.min(logBytes, bytesOf(Boolean) + aDay * yearDays);
  });
  const [all, postgres, logsNow] = [home.root, home.path("postgres"), home.path("logs")].map(
    folderBytes,
  );
  return {
    "PostgreSQL's log (WAL)": Math.max(leastWal, folderBytes(home.path("postgres", "pg_wal"))),
    logs: logs.reduce((sum, bytes) => sum + bytes),
    "NATS and every other file": all - postgres - logsNow,
  };
}

/** Seconds before a run, for `times` copies on each of these days. */
function spread(days, times) {
  return days.flatMap((ago) =>
    range(0, times).map((n) => ago * day + Math.floor((n * day) / times) + 1),
  );
}

async function fillYear(briefings, changes, quiet) {
  const oldDay = monthDays + 10;
  const oldBriefings = await copyRuns(errand, briefings, [oldDay * day]);
  const oldChanges = await copyRuns(errand, changes, [oldDay * day]);
  // Retention counts days in UTC, so these are put around the noon of one.
  const sinceNoon = (Math.floor(Date.now() / 1000) % day) - day / 2;
  const oldQuiet = await copyRuns(
    errand,
    quiet,
    range(0, quietADay).map((n) => oldDay * day + sinceNoon + n),
  );
  await errand.restart({});
  const kept = `errand_scheduler.occurrence where id = any('{${oldQuiet}}')`;
  await until(async () => (await count("errand_run_worker.step where trimmed = 0")) === 0);
  await until(async () => (await count(kept)) < oldQuiet.length);
  const keptQuiet = (await errand.sql(`select id from ${kept}`)).map(({ id }) => id);

  const sinceOldDay = (from) =>
    range(from, yearDays)
      .map((ago) => ago - oldDay)
      .filter(Boolean);
  await copyRuns(errand, briefings, spread(range(0, pageDays), 1));
  await copyRuns(errand, changes, spread(range(0, pageDays), changesADay));
  await copyRuns(errand, quiet, spread(range(0, monthDays), quietADay));
  await copyRuns(errand, oldBriefings, spread(sinceOldDay(pageDays), 1));
  await copyRuns(errand, oldChanges, spread(sinceOldDay(pageDays), changesADay));
  await copyRuns(errand, keptQuiet, spread(sinceOldDay(monthDays), 1));
  // A briefing's items are new every day, and are remembered for a month.
  await errand.sql(
    `insert into errand_run_worker.seen_item (task_id, id, tenant, principal, place, text, seen_at)
     select task_id, left(md5(id || ago), length(id)), tenant, principal, left(md5(place || ago), length(place)),
       text, seen_at - ago * interval '1 day'
     from errand_run_worker.seen_item, generate_series(1, $2::int) as ago
     where id <> place and task_id in (select task_id from errand_scheduler.occurrence where id = any($1))`,
    [briefings, monthDays - 1],
  );
  await errand.sql("analyze");
  // A search indexes what is not yet indexed, and is refused while that takes long.
  const search = () => errand.api.inbox.listNotices({ search: "the" });
  await until(() => search().catch(tolerate("SERVICE_UNAVAILABLE")), 600_000);
  // Indexing rewrote every entry at once. Over a year, each would have left its room to the next.
  await errand.sql("vacuum full errand_run_worker.search_entry");
}

async function report(beside) {
  const tables = await errand.sql(
    `select replace(schemaname, 'errand_', '') || '.' || tablename as name,
       pg_total_relation_size(format('%I.%I', schemaname, tablename))::int as bytes
     from pg_tables where schemaname like 'errand%' order by bytes desc`,
  );
  const sum = (sizes) => sizes.reduce((total, bytes) => total + bytes, 0);
  const inTables = sum(tables.map(({ bytes }) => bytes));
  const large = tables.filter(({ bytes }) => bytes > 1e6);
  await errand.sql("checkpoint");
  const data = errand.home.path("postgres");
  const parts = {
    ...Object.fromEntries(large.map(({ name, bytes }) => [name, bytes])),
    "smaller tables": inTables - sum(large.map(({ bytes }) => bytes)),
    "allowance for dead rows": inTables * deadShare,
    "PostgreSQL's own files": folderBytes(data) - folderBytes(join(data, "pg_wal")) - inTables,
    ...beside,
  };
  const megabytes = (bytes) => Number((bytes / 1e6).toFixed(1));
  console.log(
    `A year of ${briefingCount} daily briefings on 100 new posts, and of ${watchCount} watches that check ` +
      `${checksADay} times a day and find a change ${changesADay} times. Tables are with their indexes.`,
  );
  console.table(
    Object.fromEntries(
      Object.entries(parts).map(([name, bytes]) => [name, { MB: megabytes(bytes) }]),
    ),
  );
  console.log(`The whole home: ${megabytes(sum(Object.values(parts)))} MB`);
}

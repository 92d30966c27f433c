// Puts many due tasks into Errand.
import { readFileSync } from "node:fs";
import { parse, stringify } from "yaml";
import { startErrand } from "#test/errand";
import { firstOwner, writePrivate } from "../../../deploy/errand/local/prepare-home.ts";
import { cronsDueAt } from "./crons.ts";

export const tenantAt = (index) => (index === 0 ? firstOwner.tenant : `tenant-${index}`);

export const promptOf = (index) =>
  `Brief me on what is new in topic ${index}, and link what you mention.`;

/** A stack with so many tenants, each with one owner, for the length of `use`. */
export async function withTenants(count, use, environment = {}) {
  const errand = await startErrand({ environment });
  try {
    if (count > 1) {
      const file = parse(readFileSync(errand.home.directoryFile, "utf8"));
      for (let index = 1; index < count; index++)
        file.tenants[tenantAt(index)] = structuredClone(file.tenants[firstOwner.tenant]);
      writePrivate(errand.home.directoryFile, stringify(file));
      await errand.restart(environment);
    }
    return await use(errand);
  } finally {
    await errand.close();
  }
}

/** Time to store the tasks, and longer than the scheduler ever rests, so that it sees them coming. */
export const soon = (count) => new Date(Math.ceil(Date.now() / 1000 + 9 + count / 6000) * 1000);

/** Stores `count` tasks, shared out among tenants, as the scheduler would have stored them. */
export async function storeDue(errand, { count, tenants = 1, dueAt, more = (_index) => ({}) }) {
  const { providerId, modelId } = (await errand.api.models.getDefaults({})).model;
  const model = { providerId, modelId };
  const tasks = cronsDueAt(dueAt, count).map((cadence, index) => ({
    id: crypto.randomUUID(),
    tenant: tenantAt(index % tenants),
    definition: {
      name: `due-${dueAt.getTime()}-${index}`,
      instruction: promptOf(index),
      permissionMode: "PERMISSION_MODE_ASK",
      thinkingLevel: "THINKING_LEVEL_OFF",
      ...model,
      cadence,
      ...more(index),
    },
  }));
  await errand.sql(
    `with given as (
       select * from jsonb_to_recordset($1) as given (id uuid, tenant text, definition jsonb)),
     added as (
       insert into errand_scheduler.task (id, tenant, principal, name, state, revision, next_due_at, created_at)
       select id, tenant, $2, definition ->> 'name', 'active', 1, $3, now() from given)
     insert into errand_scheduler.revision select id, 1, tenant, $2, definition, now() from given`,
    [JSON.stringify(tasks), firstOwner.principal, dueAt],
  );
  // As autovacuum and the checkpointer leave tasks that were saved long ago.
  await errand.sql("vacuum analyze errand_scheduler.task, errand_scheduler.revision");
  await errand.sql("checkpoint");
}

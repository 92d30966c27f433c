import { batched } from "#runtime/batched";
import type { Database } from "#runtime/database/database";
import { sql } from "#runtime/database/sql";
import { type Claim, ClaimLost, isSameClaim, stillHeld } from "./claim.ts";

/** Stores all of an attempt's steps or none, numbered from `firstNumber`. Throws if it has been taken over. */
export type StoreSteps = (claim: Claim, steps: object[], firstNumber: number) => Promise<void>;

interface Entry extends Claim {
  steps: object[];
  firstNumber: number;
}

const runsAtOnce = 32;

export function createStepStore(db: Database): StoreSteps {
  const store = batched(runsAtOnce, (entries: Entry[]) => insertSteps(db, entries));
  return async ({ id, attempt }, steps, firstNumber) => {
    if (!(await store({ id, attempt, steps, firstNumber }))) throw new ClaimLost();
  };
}

/** Says for each whether its claim still held. A step that an earlier try has stored stays as it is. */
async function insertSteps(db: Database, entries: Entry[]): Promise<boolean[]> {
  const rows = entries.flatMap(({ id, attempt, steps, firstNumber }) =>
    steps.map((content, index) => ({ id, attempt, number: firstNumber + index, content })),
  );
  const held = await sql<Claim>(db)`
    with held as (
      select id, attempt, tenant, principal from run where id = any(${stillHeld(entries)})),
    stored as (
      insert into step (run_id, number, tenant, principal, content)
      select id, number, tenant, principal, content
      from held join json_to_recordset(${JSON.stringify(rows)})
        as given (id uuid, attempt int, number int, content json) using (id, attempt)
      on conflict (run_id, number) do nothing)
    select id, attempt from held`;
  return entries.map((entry) => held.some(isSameClaim(entry)));
}

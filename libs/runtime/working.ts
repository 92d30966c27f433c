import type { Database } from "./database/database.ts";

/** Something without which a service that answers would still get nothing done. One that throws is not met. */
export type Need = () => boolean | Promise<boolean>;

export async function areAllMet(needs: Need[]): Promise<boolean> {
  try {
    return (await Promise.all(needs.map(async (need) => need()))).every(Boolean);
  } catch {
    return false;
  }
}

/** `rows` is the SQL that follows `select from`, and finds work that should long have been done. */
export function nothingOverdue(db: Database, rows: string): Need {
  return async () => (await db.execute(`select 1 from ${rows} limit 1`)).length === 0;
}

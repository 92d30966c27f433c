import { defineRow, type RowOf } from "#runtime/database/columns";

/** What the owners have been told of one disk. It is the machine's, so it has no owner. */
export const ShortageRow = defineRow("Shortage", (p) => ({
  place: p.text().primary(),
  /** They have had a warning, and not yet heard that there is room again. */
  isOpen: p.boolean(),
  /** How many warnings they have had since `countedSince`. */
  warnings: p.integer(),
  countedSince: p.datetime(),
}));

export type Shortage = Omit<RowOf<typeof ShortageRow>, "place">;

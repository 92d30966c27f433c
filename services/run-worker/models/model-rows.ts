import { StoredCatalogSchema } from "#proto/errand/model/v1/catalog";
import { defineRow, messageColumn, ownedColumns } from "#runtime/database/columns";

/** One row an owner, so that a run reads it in one query. */
export const CatalogRow = defineRow("Catalog", (p) => ({
  tenant: p.text().primary(),
  principal: p.text().primary(),
  content: messageColumn(StoredCatalogSchema),
}));

/** What an owner's model calls cost on one day, in the owner's zone. */
export const DailySpendRow = defineRow("DailySpend", (p) => ({
  tenant: p.text().primary(),
  principal: p.text().primary(),
  day: p.date().primary(),
  usd: p.double().$type<number>(),
  tokens: p.double().$type<number>(),
}));

/** The most that a run's unanswered model call may yet use. */
export const SpendHoldRow = defineRow("SpendHold", (p) => ({
  runId: p.uuid().primary(),
  attempt: p.integer(),
  ...ownedColumns(),
  usd: p.double().$type<number>(),
  tokens: p.double().$type<number>(),
}));

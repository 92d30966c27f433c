import { clone, create, type JsonValue } from "@bufbuild/protobuf";
import { assertDefined } from "#api/assert-defined";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { type Owner, ownerKey, ownerOf } from "#directory/directory";
import { StoredCatalogSchema, type StoredProvider } from "#proto/errand/model/v1/catalog";
import { batched } from "#runtime/batched";
import { readStored } from "#runtime/database/columns";
import type { Database } from "#runtime/database/database";
import { lock } from "#runtime/database/locks";
import { sql } from "#runtime/database/sql";
import { seal, unseal } from "#runtime/seal";
import type { Runtime } from "#runtime/service";
import type { RunWorkerSettings } from "../settings.ts";
import { presets } from "./known-models.ts";
import { CatalogRow } from "./model-rows.ts";
import { OwnerCatalog, type Source } from "./owner-catalog.ts";
import { CapQueue } from "./spend/cap-queue.ts";
import { createDailySpend } from "./spend/daily-spend.ts";
import { createTransport } from "./wire/transport.ts";

export type Catalog = ReturnType<typeof createCatalog>;

type Endpoint = Pick<StoredProvider, "id" | "url">;

const ownersAtOnce = 100;

/** Every owner's catalog: the providers whose keys the operator set, then the owner's own. */
export function createCatalog(runtime: Runtime, settings: RunWorkerSettings) {
  const workerKey = Buffer.from(settings.ERRAND_WORKER_KEY, "hex");
  const operators = [
    ...operatorSource("anthropic", settings.ANTHROPIC_API_KEY, settings.ANTHROPIC_BASE_URL).map(
      (source) => ({ ...source, workspaceId: settings.ANTHROPIC_WORKSPACE_ID }),
    ),
    ...operatorSource("openai", settings.OPENAI_API_KEY, settings.OPENAI_BASE_URL),
  ];

  function openKey(owner: Owner, provider: StoredProvider): string | undefined {
    if (!provider.sealedKey) return undefined;
    try {
      return unseal(workerKey, bindingOf(owner, provider), Buffer.from(provider.sealedKey));
    } catch {
      throw refusal(
        "MODEL_KEY_REJECTED",
        `ERRAND_WORKER_KEY does not open the stored key. Give it again.`,
        nextStep("ADD_MODEL", provider.id),
      );
    }
  }

  const findStored = batched(ownersAtOnce, (owners: Owner[]) => readCatalogs(runtime.db, owners));

  /** Outside a transaction, callers who ask together share what is stored, and must not change it. */
  async function load(owner: Owner, tx?: Database): Promise<OwnerCatalog> {
    const found = tx ? (await readCatalogs(tx, [owner]))[0] : await findStored(owner);
    const stored = found ?? create(StoredCatalogSchema);
    const own = stored.providers.map((provider) => ({
      ...provider,
      fromEnvironment: false,
      key: () => openKey(owner, provider),
    }));
    const shared = operators.filter(({ id }) => !own.some((provider) => provider.id === id));
    return new OwnerCatalog(stored, [...shared, ...own]);
  }

  return {
    load,
    transport: createTransport(settings),

    /** Changes an owner's catalog under its lock. If `change` throws, nothing is saved. */
    edit(owner: Owner, change: (catalog: OwnerCatalog) => unknown) {
      return runtime.db.transactional(async (tx) => {
        await lock(tx, `catalog ${owner.tenant}/${owner.principal}`);
        const catalog = await load(owner, tx);
        await change(catalog);
        // The ORM turns a field that was set to undefined into null. A clone has no such field.
        const content = clone(StoredCatalogSchema, catalog.stored);
        if (!(await tx.nativeUpdate(CatalogRow, ownerOf(owner), { content })))
          await tx.insert(CatalogRow, { ...ownerOf(owner), content });
        return load(owner, tx);
      });
    },

    sealKey: (owner: Owner, provider: Endpoint, key: string) =>
      seal(workerKey, bindingOf(owner, provider), key),

    capQueue: new CapQueue(),
    dailySpend: createDailySpend(runtime),
  };
}

async function readCatalogs(db: Database, owners: Owner[]) {
  const rows = await sql<Owner & { content: JsonValue }>(db)`
    select tenant, principal, content from catalog
    where (tenant, principal) in (select * from unnest(
      ${owners.map(({ tenant }) => tenant)}::text[],
      ${owners.map(({ principal }) => principal)}::text[]))`;
  const catalogs = new Map(
    rows.map((row) => [ownerKey(row), readStored(StoredCatalogSchema, row.content)]),
  );
  return owners.map((owner) => catalogs.get(ownerKey(owner)));
}

function bindingOf({ tenant, principal }: Owner, { id, url }: Endpoint): string[] {
  return ["provider", tenant, principal, id, url];
}

function operatorSource(id: string, key: string | undefined, url: string | undefined): Source[] {
  if (!key) return [];
  const preset = assertDefined(presets.get(id));
  return [
    { id, ...preset, url: url ?? preset.url, fromEnvironment: true, models: [], key: () => key },
  ];
}

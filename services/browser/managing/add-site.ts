import { randomUUID } from "node:crypto";
import { LockMode, UniqueConstraintViolationException } from "@mikro-orm/core";
import { readField, withFieldProblems } from "#api/field-problems";
import { nextStep } from "#api/next-step";
import { refusal } from "#api/refusal";
import { type Owner, ownerOf } from "#directory/directory";
import { type AddSiteRequest, SiteState } from "#proto/errand/site/v1/site_service";
import type { Database } from "#runtime/database/database";
import { checkName } from "#runtime/database/id-or-name";
import { SiteRow } from "../sites/site-row.ts";
import { joinOrigins, originsOfEntry, parseWebAddress } from "../sites/web-address.ts";

/** Adds a site, or admits more origins to the one that has this very name and entry page. */
export async function addSite(
  db: Database,
  owner: Owner,
  request: AddSiteRequest,
): Promise<{ site: SiteRow; created: boolean }> {
  checkName(request.name);
  if (request.name.startsWith("-")) {
    const description = "Choose a name that does not start with a dash.";
    throw withFieldProblems(refusal("INVALID_REQUEST", description), [
      { field: "name", description },
    ]);
  }
  const entry = readField("url", () => parseWebAddress(request.url));
  const more = readField("also_origins", () =>
    request.alsoOrigins.map((address) => parseWebAddress(address).origin),
  );
  const site = {
    id: randomUUID(),
    ...ownerOf(owner),
    name: request.name,
    url: entry.href,
    origins: readField("also_origins", () => joinOrigins(originsOfEntry(entry), more)),
    public: request.public,
    state: request.public ? SiteState.READY : SiteState.SIGN_IN_NEEDED,
    account: "",
    generation: 1,
    misleadingSigns: [],
    itemSelector: "",
    createdAt: new Date(),
  };
  try {
    await db.insert(SiteRow, site);
    return { site, created: true };
  } catch (error) {
    if (!(error instanceof UniqueConstraintViolationException)) throw error;
    if (request.itemSelector.trim()) {
      throw refusal(
        "NAME_TAKEN",
        `You already have a site "${request.name}". Choose another name, or edit that site to give it a selector.`,
        nextStep("SET_SELECTOR", request.name),
      );
    }
    return { site: await admitOrigins(db, site, more), created: false };
  }
}

function admitOrigins(db: Database, wanted: SiteRow, more: string[]): Promise<SiteRow> {
  return db.transactional(async (tx) => {
    const existing = await tx.findOne(
      SiteRow,
      { ...ownerOf(wanted), name: wanted.name },
      { lockMode: LockMode.PESSIMISTIC_WRITE },
    );
    if (more.length === 0 || existing?.url !== wanted.url || (wanted.public && !existing.public)) {
      throw refusal(
        "NAME_TAKEN",
        `You already have a site "${wanted.name}", at ${existing?.url}. Choose another name, or admit an origin to that site.`,
        nextStep("ADMIT_ORIGIN", wanted.name),
      );
    }
    const origins = joinOrigins(existing.origins, more);
    await tx.nativeUpdate(SiteRow, existing.id, { origins });
    return { ...existing, origins };
  });
}

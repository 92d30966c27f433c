import { openDatabase } from "#runtime/database/database";
import { createRuntime } from "#test/browser-parts";
import { databaseUrl } from "../../../deploy/errand/local/postgres.ts";
import { SiteRow } from "../../../services/browser/sites/site-row.ts";
import { followKeyFile } from "../../../services/browser/vault/key-file.ts";
import { writeState } from "../../../services/browser/vault/sealed-state.ts";
import { tenantAt } from "../due/tasks.ts";

/**
 * Signed-in sites, shared out among tenants, each with a session of its own. They are stored as copies
 * of `signedIn`, since importing each would take as long as its briefing.
 */
export async function copySite(errand, signedIn, { count, tenants }) {
  const url = databaseUrl(errand.home, errand.info.ports.postgres, "errand_browser");
  const db = await openDatabase(url, [SiteRow], createRuntime().log);
  try {
    const keys = followKeyFile(errand.home.secretFile("vault-key"), console.error)();
    const original = await db.findOne(SiteRow, signedIn.id);
    const sites = [];
    for (let index = 0; index < count; index++) {
      const id = crypto.randomUUID();
      const site = { ...original, id, name: `site-${id}`, tenant: tenantAt(index % tenants) };
      await db.insert(SiteRow, site);
      const { cookies, origins } = JSON.parse(errand.sample.cookieFile());
      const state = { cookies: cookies.map((one) => ({ sameSite: "Lax", ...one })), origins };
      await writeState(db, keys, site, JSON.stringify(state));
      sites.push(site);
    }
    return sites;
  } finally {
    await db.getConnection().close();
  }
}

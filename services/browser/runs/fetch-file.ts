import { hasReason, refusalOf } from "#api/refusal";
import type { FetchFileRequest, HeldFile } from "#proto/errand/browser/v1/file_service";
import type { Seed } from "#proto/errand/consent/v1/authority_service";
import { loadWithApproval } from "../acting/load-link.ts";
import { downloadLink } from "../files/download-link.ts";
import { cannotSave, holdFile, maySaveFiles } from "../files/hold-file.ts";
import { folderOf } from "../files/lease-folder.ts";
import { checkNotDenied } from "../links/denials.ts";
import { linkBookOf } from "../links/link-book.ts";
import { admitRead, checkInReach, type Visitor } from "../links/loads.ts";
import { confirmAtEntry } from "../sign-in/check-signed-in.ts";
import { linkToRead } from "./read-for-run.ts";

/** Loads a link of the site as a file, under the rules of any signed-in load. */
export async function fetchFile(
  visitor: Visitor,
  seed: Seed,
  request: FetchFileRequest,
): Promise<HeldFile | "waiting"> {
  const { service, lease } = visitor;
  if (!maySaveFiles(seed)) throw refusalOf(cannotSave);
  const { link, isOffered } = await linkToRead(visitor, request);
  checkInReach(lease, link.url);
  // An origin that may not be read may not be read into a file either.
  checkNotDenied(service, "read_site", link.url);
  checkNotDenied(service, "save_file", link.url);
  const load = async () => {
    const file = await loadFile(visitor, link.url, request.savedAs);
    return { ...file, linkFingerprint: linkBookOf(lease).fingerprintOf(link.url) };
  };
  if (link.effect) return loadWithApproval(visitor, request.callId, link, link.effect, load);
  await admitRead(visitor, link, isOffered ? "offered" : "written");
  return load();
}

async function loadFile(visitor: Visitor, url: string, savedAs: string): Promise<HeldFile> {
  const { service, lease } = visitor;
  try {
    // With a fragment, a link to the open page would only scroll it.
    const address = url.replace(/#.*/s, "");
    const download = await downloadLink(
      await lease.tab(),
      address,
      lease.site.url,
      await folderOf(lease),
    );
    return await holdFile(visitor, download, savedAs);
  } catch (error) {
    // Each is also how a site answers someone who is signed out, which only its entry page can settle.
    if (
      !lease.site.public &&
      hasReason(error, "NOT_A_FILE", "SITE_ERROR", "ORIGIN_NOT_ALLOWED", "LINK_ACTS")
    )
      await confirmAtEntry(service, lease);
    throw error;
  }
}

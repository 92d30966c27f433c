import type { Reason } from "#api/refusal";

const causes = new Map<string, string>([
  ["SITE_ERROR", "the site answered with an error or a check for robots"],
  ["SITE_UNREACHABLE", "the site did not answer"],
  ["CERTIFICATE_INVALID", "the site's certificate is not trusted"],
  ["ORIGIN_NOT_ALLOWED", "it led to another site"],
  ["ADDRESS_NOT_ALLOWED", "its address is private"],
  ["NOT_A_PAGE", "it is not a page or a file that Errand can read"],
  ["PAGE_TIMEOUT", "it took too long to load"],
  ["PAGE_CRASHED", "the page crashed"],
  ["PAGE_UNREADABLE", "the page kept replacing itself"],
  ["PAGE_UNEXPECTED", "the page did not look as it usually does"],
  ["READ_INCOMPLETE", "the read ran out of time"],
  ["BROWSER_START_FAILED", "the browser did not start"],
  ["NOT_A_FILE", "the site sent something else in its place"],
  ["FILE_TOO_LARGE", "it is too large"],
  ["FILE_INCOMPLETE", "it did not arrive whole"],
  ["FILE_UNUSABLE", "it could not be written there"],
  ["PATH_OUTSIDE_PROJECT", "its path is outside the project"],
  ["APPROVAL_DENIED", "you denied it"],
  ["OPERATOR_DENIED", "the operator forbids it"],
  ["LINK_ACTS", "its link would change something on the site"],
  ["SCOPE_MISSING", "the run lacks the permission"],
] satisfies [Reason, string][]);

/** Why a page was not read or a file not saved, for a line under an answer. A rare reason is spelled out. */
export function causeInWords(reason: string): string {
  return causes.get(reason) ?? reason.toLowerCase().replaceAll("_", " ");
}

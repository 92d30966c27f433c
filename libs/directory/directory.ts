import { statSync } from "node:fs";
import { failure, failureOf } from "#api/refusal";
import type { Caller } from "#proto/errand/common/v1/caller";
import type { Failure } from "#proto/errand/common/v1/failure";
import { type Attempted, matches } from "./denials.ts";
import { type DirectoryContents, type Principal, readDirectoryFile } from "./directory-file.ts";

/** Whose a row is. */
export type Owner = Pick<Caller, "tenant" | "principal">;
type Claim = Owner & Partial<Pick<Caller, "roles" | "scopes">>;

/** The directory at one moment. */
export class Directory {
  constructor(
    private readonly contents: DirectoryContents,
    private readonly fault = "",
  ) {}

  /** The same directory, kept in force because its file has broken. */
  keptDespite(error: unknown): Directory {
    return new Directory(this.contents, failureOf(error).message);
  }

  status() {
    const { tenants, denials } = this.contents;
    const principals = [...tenants.values()].reduce((sum, { size }) => sum + size, 0);
    return { tenants: tenants.size, principals, denials: denials.length, fault: this.fault };
  }

  find({ tenant, principal }: Owner): Principal | undefined {
    return this.contents.tenants.get(tenant)?.get(principal);
  }

  enabledOwners(): Owner[] {
    return [...this.contents.tenants].flatMap(([tenant, principals]) =>
      [...principals].flatMap(([principal, { disabled }]) =>
        disabled ? [] : { tenant, principal },
      ),
    );
  }

  findDenial(attempted: Attempted): Failure | undefined {
    if (!this.contents.denials.some((denial) => matches(denial, attempted))) return undefined;
    return failure(
      "OPERATOR_DENIED",
      "The operator has denied this, under `denials` in the directory file.",
    );
  }

  /** Accepts any subset of the principal's roles and scopes. A broader claim is never narrowed. */
  check(claim: Claim): Failure | undefined {
    const entry = this.find(claim);
    const who = `${claim.tenant}/${claim.principal}`;
    if (!entry || entry.disabled) {
      return failure(
        "PRINCIPAL_DISABLED",
        `${who} is not enabled. Enable it in the directory file.`,
      );
    }
    const scope = firstMissing(claim.scopes, entry.scopes);
    if (scope !== undefined) {
      return failure(
        "SCOPE_MISSING",
        `${who} lacks the scope ${scope}. Add it in the directory file.`,
      );
    }
    const role = firstMissing(claim.roles, entry.roles);
    if (role !== undefined) {
      return failure(
        "ROLE_MISSING",
        `${who} lacks the role ${role}. Add it in the directory file.`,
      );
    }
    return undefined;
  }
}

function firstMissing(claimed: string[] = [], held: string[]): string | undefined {
  return claimed.find((name) => !held.includes(name));
}

/**
 * Returns a function that gives the directory as the file has it now. A file that breaks later is
 * reported once, and the last good one stays in force.
 */
export function followDirectory(path: string, report: (error: unknown) => void): () => Directory {
  const version = () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
  };
  let seen = version();
  let directory = new Directory(readDirectoryFile(path));
  return () => {
    const now = version();
    if (now === seen) return directory;
    seen = now;
    try {
      directory = new Directory(readDirectoryFile(path));
    } catch (error) {
      directory = directory.keptDespite(error);
      report(error);
    }
    return directory;
  };
}

/** The columns that scope a query to its caller, so that another's row looks like a missing one. */
export function ownerOf({ tenant, principal }: Owner): Owner {
  return { tenant, principal };
}

/** The same text for the same owner, for use as a key. */
export function ownerKey({ tenant, principal }: Owner): string {
  return JSON.stringify([tenant, principal]);
}

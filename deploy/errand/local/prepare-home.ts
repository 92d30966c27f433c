import { randomBytes } from "node:crypto";
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { stringify } from "yaml";
import { refusal } from "#api/refusal";
import type { Home } from "#cli/home";
import { type DirectoryFile, readDirectoryFile } from "#directory/directory-file";
import { scopes } from "#policy/scopes";
import { schemaName } from "#runtime/service-names";

export const firstOwner = { tenant: "home", principal: "owner" };

/** Makes a home on first use, and checks its directory file. */
export function prepareHome(home: Home): void {
  prepareFolder(home);
  if (!existsSync(home.directoryFile)) {
    writePrivate(home.directoryFile, stringify(firstDirectory()));
  }
  readDirectoryFile(home.directoryFile);
  checkKeysPresent(home);
  // Before the messenger's password, by which a later start knows that this key was made.
  keptSecret(home, "messenger-key");
}

/** A home from before 0.3.0 has no key for the messenger until it is next started, and has lost none. */
function hasMessenger(home: Home): boolean {
  return existsSync(home.secretFile(`postgres-${schemaName("messenger")}`));
}

/** The secrets that this home's stored data is encrypted with. */
export function dataKeysOf(home: Home) {
  const always = ["vault-key", "worker-key"] as const;
  return hasMessenger(home) ? ([...always, "messenger-key"] as const) : always;
}

/** A new key beside old data would open none of it, and would hide that the old key is lost. */
function checkKeysPresent(home: Home): void {
  const lost = dataKeysOf(home).find((name) => !hasSecret(home, name));
  if (!lost || !existsSync(home.path("postgres"))) return;
  const file = home.secretFile(lost);
  throw refusal(
    "SETTING_INVALID",
    `${file} is ${existsSync(file) ? "damaged" : "missing"}. Put your copy back or use \`errand restore\`; to go on without what it encrypted, write 64 random hex digits to it.`,
  );
}

export function prepareFolder(home: Home): void {
  try {
    makePrivateFolder(home);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw refusal(
      "SETTING_INVALID",
      `Errand cannot keep its data in ${home.root} (${code ?? message}). Set ERRAND_HOME to a new folder that you can write to.`,
    );
  }
}

/** Closing /tmp or the user's whole home to everyone else would break other programs. */
function makePrivateFolder(home: Home): void {
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const { mode, uid } = statSync(home.root);
  const sticky = 0o1000;
  if (mode & sticky || [homedir(), "/"].includes(home.root)) throw new Error("others use it");
  if (uid !== process.getuid?.()) throw new Error("it is another user's");
  mkdirSync(home.path("logs"), { recursive: true, mode: 0o700 });
  accessSync(home.root, constants.W_OK);
  chmodSync(home.root, 0o700);
}

/** What a whole secret looks like, where that is not 64 hex digits. */
const secretForms: Record<string, RegExp> = {
  "vault-key": /^([0-9a-f]{64}\s*)+$/i,
  "messenger-key": /^([0-9a-f]{64}\s*)+$/,
  "backup-key": /^[0-9a-f]{64}$/i,
  // An operator may have chosen it.
  "owner-token": /^[!-~]{32,}$/,
};

/** False also for one that is empty or cut short. */
export function hasSecret(home: Home, name: string): boolean {
  const form = secretForms[name] ?? /^[0-9a-f]{64}$/;
  return existsSync(home.secretFile(name)) && form.test(home.readSecret(name));
}

/**
 * A secret that is made on first use and kept. A damaged password is made again, since each start
 * hands it to both ends. A damaged key never is, once there is data that it may have encrypted.
 */
export function keptSecret(home: Home, name: string, prefix = ""): string {
  const file = home.secretFile(name);
  const mayBeInUse = name.endsWith("-key") && existsSync(file) && existsSync(home.path("postgres"));
  if (!hasSecret(home, name) && !mayBeInUse) writePrivate(file, prefix + randomSecret());
  return home.readSecret(name);
}

export function randomSecret(): string {
  return randomBytes(32).toString("hex");
}

/** Whole or not at all, and for this user only. */
export function writePrivate(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, "", {
    mode: 0o600,
    // The library's own write would take a part for the whole when the disk fills.
    tmpfileCreated: (partial) => writeFileSync(partial, text),
  });
  syncToDisk(dirname(path));
}

/** For a file or a folder. Until its folder is on disk, a power loss can undo a file's renaming. */
export function syncToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some network file systems cannot do this for a folder.
    if (!["EINVAL", "ENOTSUP"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  } finally {
    closeSync(descriptor);
  }
}

function firstDirectory(): DirectoryFile {
  const { timeZone: reported } = Intl.DateTimeFormat().resolvedOptions();
  const timeZone = reported === "Etc/Unknown" ? undefined : reported;
  const owner = { roles: ["owner"], scopes: [...scopes], timeZone };
  return { tenants: { [firstOwner.tenant]: { principals: { [firstOwner.principal]: owner } } } };
}

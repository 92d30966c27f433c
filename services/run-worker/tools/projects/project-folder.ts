import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import {
  appendFile,
  chmod,
  chown,
  lstat,
  mkdir,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  unlink,
  writeFile,
} from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { refusal } from "#api/refusal";
import { confine } from "./confine.ts";

const maxFileBytes = 4 * 1024 * 1024;

const unusable = (path: string, why: string) =>
  refusal("FILE_UNUSABLE", `${JSON.stringify(path)} ${why}.`);

/** A file that is still arriving has such a name, in the project's top folder. */
export const partialFileName = (runId: string) => `.errand-${runId}.${randomUUID()}.part`;
export const isPartialFile = (name: string) => /^\.errand-[\w.-]{73}\.part$/.test(name);

/** A project's files. Every path is resolved, links included, and must stay inside the folder. */
export class ProjectFolder {
  private constructor(readonly folder: string) {}

  /** A folder that is gone, or has become a link to elsewhere, is never made again. */
  static async open(folder: string): Promise<ProjectFolder> {
    if ((await realpath(folder).catch(() => undefined)) !== folder) {
      throw refusal(
        "PROJECT_NOT_FOUND",
        `The project's folder ${folder} is gone, or is no longer where your projects are kept. Put it back, or choose another project.`,
      );
    }
    return new ProjectFolder(folder);
  }

  async list(path: string): Promise<string[]> {
    const entries = await readdir(await confine(this.folder, path), { withFileTypes: true }).catch(
      explain(path),
    );
    return entries
      .filter(({ name }) => !isPartialFile(name))
      .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
      .sort();
  }

  async read(path: string): Promise<string> {
    const file = await confine(this.folder, path);
    const stats = await lstat(file).catch(explain(path));
    if (!stats.isFile()) throw unusable(path, "is not a file");
    if (stats.size > maxFileBytes) throw unusable(path, "is past the limit of 4 MiB");
    const bytes = await readFile(file).catch(explain(path));
    // Editing anything else would damage it.
    if (!isUtf8(bytes) || bytes.includes(0)) throw unusable(path, "is not UTF-8 text");
    return bytes.toString();
  }

  /** Where a write would go. Git runs what it finds in its own folder, so nothing is written there. */
  async target(path: string): Promise<string> {
    const file = await confine(this.folder, path);
    if (relative(this.folder, file).toLowerCase().split(sep).includes(".git"))
      throw unusable(path, "is Git's own, and is never changed");
    const stats = await lstat(file).catch(() => undefined);
    if (stats && !stats.isFile()) throw unusable(path, "is not a file");
    return file;
  }

  async write(path: string, text: string, append = false): Promise<void> {
    const file = await this.target(path);
    await mkdir(dirname(file), { recursive: true }).catch(explain(path));
    await (append ? appendFile(file, text) : this.replace(file, text)).catch(explain(path));
  }

  /** The old text stays until all of the new is on disk, so a full disk or a power loss cuts nothing short. */
  private async replace(file: string, text: string): Promise<void> {
    const partial = join(dirname(file), partialFileName(randomUUID()));
    const old = await lstat(file).catch(() => undefined);
    try {
      await writeFile(partial, text, { flag: "wx", flush: true, mode: old?.mode });
      if (old) {
        // Only root may give a file to another user.
        await chown(partial, old.uid, old.gid).catch(() => {});
        await chmod(partial, old.mode);
      }
      await rename(partial, file);
    } finally {
      await rm(partial, { force: true });
    }
  }

  /** The file's text with its one `oldText` replaced. A file with CRLF line ends keeps them. */
  async edited(path: string, oldText: string, text: string): Promise<string> {
    await this.target(path);
    const content = await this.read(path);
    const fit = (part: string) =>
      content.includes("\r\n") ? part.replace(/\r?\n/g, "\r\n") : part;
    const parts = content.split(fit(oldText));
    if (parts.length !== 2)
      throw unusable(path, `holds oldText ${parts.length - 1} times, and must hold it once`);
    return parts.join(fit(text));
  }

  /** Removes a link itself, not what it points to. */
  async delete(path: string): Promise<void> {
    await this.target(path);
    await unlink(join(await confine(this.folder, dirname(path)), basename(path))).catch(
      explain(path),
    );
  }
}

export function explain(path: string) {
  return ({ code }: NodeJS.ErrnoException): never => {
    if (code === "ENOSPC") throw unusable(path, "cannot be written: the disk is full (ENOSPC)");
    throw unusable(path, code === "ENOENT" ? "does not exist" : `cannot be used (${code})`);
  };
}

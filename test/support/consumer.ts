import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { scratchFolder } from "./scratch-folder.ts";

/** The code blocks of docs/develop/api.md in one language. */
export function apiExamples(language) {
  const blocks = readFileSync("docs/develop/api.md", "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms);
  return [...blocks].flatMap(([, found, text]) => (found === language ? text : []));
}

/** A project that has the package installed, with none of its sources. */
export function consumerProject(files = {}) {
  const root = scratchFolder({ "package.json": '{"type":"module"}', ...files });
  for (const path of ["package.json", "dist/client", "proto"]) {
    cpSync(path, join(root, "node_modules/errand", path), { recursive: true });
  }
  for (const scope of ["@bufbuild", "@connectrpc", "@types"]) {
    symlinkSync(resolve("node_modules", scope), join(root, "node_modules", scope));
  }
  return root;
}

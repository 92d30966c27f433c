import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import type { Plugin } from "vite";

const root = "services/gateway/console";
const outDir = join(process.cwd(), "dist/console");
const stampFile = join(outDir, "inputs.json");

/** Small parts that several screens use. */
const sharedParts = /@mantine|lucide|libs\/api\/|console\/(shared|pickers)\//;
/** Of those, the searchable list of zones is large, and only a task's timing needs it. */
const zoneList = /zone-picker|Combobox|\/Select\/|Popover|ScrollArea|[Ff]loating|Scroller/;

/** Every file costs a browser time even from its cache, so what screens share comes as two and not as dozens. */
const groups = [
  { name: "shell", tags: ["$initial" as const], priority: 1 },
  {
    name: "shared",
    minShareCount: 5,
    test: (id: string) => sharedParts.test(id) && !zoneList.test(id),
  },
];

/** Builds the console into dist/console, unless none of the files that went into it has changed. */
export async function buildConsole(): Promise<void> {
  const stamp = existsSync(stampFile) && JSON.parse(readFileSync(stampFile, "utf8"));
  if (stamp && stamp.digest === digestOf(stamp.files)) return;

  const inputs = new Set([
    "package-lock.json",
    "deploy/tooling/build/build-console.ts",
    `${root}/icon.svg`,
  ]);
  const { build } = await import("vite");
  const { default: react } = await import("@vitejs/plugin-react");
  await build({
    root,
    configFile: false,
    logLevel: "warn",
    plugins: [react(), mantineStyles(), recordInputs(inputs)],
    // The gateway puts a fresh nonce in its place.
    html: { cspNonce: "ERRAND_NONCE" },
    build: {
      outDir,
      emptyOutDir: true,
      reportCompressedSize: false,
      // Each style sheet that arrives has the whole page styled again, so there is only one.
      cssCodeSplit: false,
      rolldownOptions: { output: { codeSplitting: { groups } } },
      chunkSizeWarningLimit: 600,
    },
  }).catch((error: Error) => {
    console.error(error.message);
    throw error;
  });
  precompress(join(outDir, "assets"));
  const files = [...inputs].filter(existsSync);
  writeFileSync(stampFile, JSON.stringify({ files, digest: digestOf(files) }));
}

function digestOf(files: string[]): string {
  const hash = createHash("sha256");
  for (const file of files.filter(existsSync)) hash.update(file).update(readFileSync(file));
  return hash.digest("hex");
}

function recordInputs(inputs: Set<string>): Plugin {
  return {
    name: "record-inputs",
    buildEnd() {
      for (const id of this.getModuleIds()) {
        if (!/node_modules|\0/.test(id)) inputs.add(relative(".", id));
      }
    },
  };
}

/** Has each Mantine component bring its own style sheet, so that those of unused components are left out. */
function mantineStyles(): Plugin {
  const classNames = /@mantine\/core\/esm\/.*\/(\w+)\.module\.css\.mjs$/;
  return {
    name: "mantine-styles",
    transform: {
      filter: { id: classNames },
      handler: (code, id) =>
        `import "@mantine/core/styles/${classNames.exec(id)?.[1]}.css";${code}`,
    },
  };
}

function precompress(folder: string): void {
  for (const name of readdirSync(folder)) {
    const file = join(folder, name);
    const bytes = readFileSync(file);
    writeFileSync(`${file}.br`, brotliCompressSync(bytes));
    writeFileSync(`${file}.gz`, gzipSync(bytes, { level: 9 }));
  }
}

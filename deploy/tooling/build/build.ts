// Bundles every program into dist/. A bundle starts several times faster than node_modules loads.
import { chmod, mkdir, readdir, rm } from "node:fs/promises";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { serviceNames } from "#runtime/service-names";
import { boundaries } from "./boundaries.ts";
import { buildClient } from "./build-client.ts";
import { buildConsole } from "./build-console.ts";

/** Drivers that knex and MikroORM mention and Errand never loads. */
const unusedDrivers = [
  ...["better-sqlite3", "libsql", "mariadb", "mysql", "mysql2", "oracledb", "sqlite3", "tedious"],
  ...["pg-native", "pg-query-stream"],
];

/** What the bundled CommonJS packages expect to find. */
const commonJsGlobals = `import { createRequire as __createRequire } from "node:module";
const require = __createRequire(import.meta.url), __dirname = import.meta.dirname,
  __filename = import.meta.filename;`;

/** The AI SDK imports zod in a form that keeps all of it, and every program would load its translations. */
const englishZod: Plugin = {
  name: "english-zod",
  setup: (build) =>
    build.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    })),
};

const shared = {
  bundle: true,
  outdir: "dist",
  plugins: [boundaries(process.cwd()), englishZod],
  logLevel: "error" as const,
};

const forNode = {
  ...shared,
  platform: "node",
  target: "node20",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[hash]",
  external: ["open", "playwright", ...unusedDrivers],
  banner: { js: commonJsGlobals },
  legalComments: "linked",
  // V8 keeps every source in memory, at two bytes a character if one comment needs that. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
} satisfies BuildOptions;

await mkdir("dist", { recursive: true });
for (const name of await readdir("dist")) {
  // The console clears its own folder, when it needs building again.
  if (name !== "console") await rm(`dist/${name}`, { recursive: true });
}
await Promise.all([
  buildClient(),
  buildConsole(),
  // Alone, so that no command loads code that is there only because a service shares its chunk.
  build({
    ...forNode,
    entryPoints: { errand: "deploy/errand/main.ts" },
    chunkNames: "chunks/cli-[hash]",
  }),
  build({
    ...forNode,
    entryPoints: {
      migrate: "deploy/migrate/main.ts",
      "draft-thread": "services/browser/reader/draft-thread.ts",
      ...Object.fromEntries(serviceNames.map((name) => [name, `services/${name}/main.ts`])),
    },
  }),
  build({
    ...shared,
    entryPoints: {
      "in-page": "services/browser/in-page/main.ts",
      "sample-site-client": "deploy/errand/sample-site/client.ts",
    },
    globalName: "inPage",
    minify: true,
  }),
]).catch(() => process.exit(1));
await chmod("dist/errand.js", 0o755);

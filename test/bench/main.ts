// Runs every benchmark in this folder, or those named: `npm run bench -- reader`.
// Options such as --only=rpc are left to the benchmarks.
import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";

const names = readdirSync(import.meta.dirname).flatMap(
  (file) => /^(.*)\.bench\.ts$/.exec(file)?.[1] ?? [],
);
const wanted = process.argv.slice(2).filter((word) => !word.startsWith("--"));
const unknown = wanted.find((name) => !names.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from ${names.join(", ")}.`);
  process.exit(1);
}

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
for (const name of wanted.length > 0 ? wanted : names) {
  console.log(`\n## ${name}`);
  await import(`./${name}.bench.ts`);
}

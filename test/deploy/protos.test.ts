import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { apiExamples, consumerProject } from "#test/consumer";
import { scratchFolder } from "#test/scratch-folder";
import manifest from "../../package.json";
import { programPath } from "./programs.ts";

test("the manual's protoc command generates Python from the shipped protos", () => {
  const script = apiExamples("sh").find((text) => text.includes("protoc"));
  const OUT = scratchFolder();
  execFileSync("sh", ["-euc", script], { cwd: consumerProject(), env: { PATH: programPath, OUT } });
  expect(existsSync(join(OUT, "errand/task/v1/task_service_pb2.py"))).toBe(true);
});

/** The last step of `npm run check`, in a copy with one edit and no git history. */
function checkAfter(file, before, after) {
  const cwd = scratchFolder();
  for (const path of ["proto", "buf.yaml"]) cpSync(path, join(cwd, path), { recursive: true });
  const path = join(cwd, "proto/errand", file);
  const text = readFileSync(path, "utf8");
  expect(text).toContain(before);
  writeFileSync(path, text.replace(before, after));
  const [, ...parameters] = /buf breaking[^&]*/.exec(manifest.scripts.check)[0].trim().split(" ");
  return spawnSync(resolve("node_modules/.bin/buf"), parameters, { cwd, encoding: "utf8" });
}

test.each([
  ["a renamed call", "task/v1/task_service.proto", "rpc PauseTask(", "rpc HoldTask("],
  ["a renumbered field", "common/v1/page.proto", "size = 1", "size = 9"],
  ["a renamed reason", "reason/v1/task.proto", "TASK_NOT_FOUND", "NO_SUCH_TASK"],
])("%s fails the check", (_, ...edit) => {
  expect(checkAfter(...edit)).toMatchObject({
    status: 100,
    stdout: expect.stringContaining(edit[0]),
  });
});

test.each([
  ["a new field", "common/v1/page.proto", "message Page {", "message Page { bool more = 9;"],
  ["a change between services", "consent/v1/authority_service.proto", "rpc OpenRuns(", "rpc Open("],
])("%s passes it", (_, ...edit) => {
  expect(checkAfter(...edit)).toMatchObject({ status: 0, stdout: "" });
});

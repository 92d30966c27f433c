import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("passwords that are not JSON are refused by name, and none reaches the log", () => {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["dist/migrate.js"], {
    encoding: "utf8",
    env: {
      ERRAND_ADMIN_DATABASE_URL: "postgresql://admin@127.0.0.1:1/postgres",
      ERRAND_ROLE_PASSWORDS: '{"gateway": hunter2-hunter2-hunter2}',
    },
  });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).refusal).toEqual({
    reason: "SETTING_INVALID",
    message: "Correct ERRAND_ROLE_PASSWORDS: expected a JSON object of each service's password.",
  });
  expect(stdout + stderr).not.toContain("hunter2");
});

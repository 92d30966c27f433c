import { expect, test } from "vitest";
import { checkRole } from "./check-role.ts";

const logIn = (asked, role) => () => checkRole(`postgres://${asked}@db.example/errand`, role);

test.each(["errand_consent", "errand_consent.project", "errand_consent%40server", ""])(
  "a login as '%s' may become the role errand_consent",
  (asked) => expect(logIn(asked, "errand_consent")).not.toThrow(),
);

test.each(["admin", "errand", "errand_", "errand_consent_owner"])(
  "a pooler that logs a service in as %s is refused",
  (role) => expect(logIn("errand_consent", role)).toThrow(`logged errand_consent in as ${role}.`),
);

import { refusal } from "#api/refusal";

/** A pooler can be set to log everyone in as one role, which would undo the walls between services. */
export function checkRole(url: string, role: string): void {
  const asked = decodeURIComponent(new URL(url).username);
  // Some hosted poolers want their own suffix after the role's name, as in "role.project" or "role@server".
  const isSameRole = asked.startsWith(role) && !/^\w/.test(asked.slice(role.length));
  if (asked === "" || isSameRole) return;
  throw refusal(
    "SETTING_INVALID",
    `The database logged ${asked} in as ${role}. Have the pooler keep each role: in PgBouncer, remove user= from the database's line.`,
  );
}

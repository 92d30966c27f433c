import type { Scope } from "#policy/scopes";

export const scopeLabels = new Map<string, string>(
  Object.entries({
    "browser.profile.read": "Read the website",
    "browser.act": "Click and type on the website",
    "web.read": "Open links to other sites",
    "project.read": "Read the project's files",
    "project.write": "Change the project's files",
    "schedule.read": "See tasks",
    "schedule.write": "Create and change tasks",
    "conversation.read": "Read conversations",
    "conversation.write": "Send messages and answer approvals",
    "site.manage": "Add, sign in to and remove websites",
    "settings.manage": "Change models, channels, projects and defaults",
    "token.manage": "Create and revoke tokens",
  } satisfies Record<Scope, string>),
);

/** What a scope allows, to follow "may" or "permission to". */
export function scopeInSentence(scope: string): string {
  return scopeLabels.get(scope)?.replace(/^./, (letter) => letter.toLowerCase()) ?? scope;
}

/** Semicolons part them, since a label may have commas of its own. */
export function describeScopes(scopes: string[]): string {
  return `It may ${scopes.map(scopeInSentence).join("; ") || "only answer"}.`;
}

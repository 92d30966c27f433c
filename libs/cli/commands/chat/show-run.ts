import type { ErrandClient } from "#api/client";
import { retry } from "#api/retry";
import { watchRun } from "#api/watch-run";
import { type Run, RunStatus } from "#proto/errand/conversation/v1/conversation_service";
import { summariseStep } from "#wording/describe-step";
import { cleanDraft } from "#wording/draft";
import { withCommand } from "#wording/next-step-commands";
import { explain } from "../../action.ts";
import type { Screen } from "../../screen.ts";
import { findActionsTaken } from "./actions-taken.ts";
import { askApprovals } from "./ask-approvals.ts";
import type { Input } from "./input.ts";

export interface Session {
  client: ErrandClient;
  screen: Screen;
  input: Input;
  /** The approval that is on the screen, so that a reconnection does not print it again. */
  shownApproval?: string;
}

export type EndedRun = Run & {
  /** What it did on pages, if it then failed or was stopped. */
  actionsTaken: string[];
};

/** Shows a run's steps, draft and waits until it ends. Ctrl-C cancels it, and a second one leaves. */
export async function showProgress(session: Session, id: string): Promise<EndedRun> {
  const { client, screen } = session;
  let asking = new AbortController();
  let state: Run | undefined;
  let draft = "";
  const cancel = () => {
    screen.pass("Cancelling…");
    retry(() => client.conversations.cancelRun({ id })).catch((error) =>
      screen.say(explain(error).message, "red"),
    );
  };
  process.once("SIGINT", cancel);
  screen.pass("Working…");
  try {
    const run = await watchRun(client.runs, id, (event) => {
      asking.abort();
      if (event.case === "text") {
        draft += event.value;
        return screen.pass(cleanDraft(draft));
      }
      draft = event.case === "run" ? event.value.draft : "";
      if (event.case === "step") {
        const { failure } = event.value;
        const line = summariseStep(event.value);
        screen.say(failure ? `✗ ${line} (${failure.reason})` : `· ${line}`, "dim");
      } else if (event.case === "run") {
        const { wait } = event.value;
        if (wait && wait.reason !== "APPROVAL_NEEDED" && wait.reason !== state?.wait?.reason) {
          screen.say(`${withCommand(wait)}\nThe run waits, and then goes on by itself.`, "yellow");
        }
        state = event.value;
      }
      screen.pass(state?.wait && event.case === "run" ? "Waiting…" : "Working…");
      if (state?.wait?.reason !== "APPROVAL_NEEDED") return;
      asking = new AbortController();
      void askApprovals(session, state, asking.signal);
    });
    const actionsTaken = (await findActionsTaken(client, [run])).get(run.id) ?? [];
    for (const action of actionsTaken) screen.say(action, "yellow");
    return { ...run, actionsTaken };
  } finally {
    asking.abort();
    process.off("SIGINT", cancel);
    screen.clear();
  }
}

/** Shows how a run ended. Returns the answer's digest, for a reply to echo, only if it drew that answer. */
export function showOutcome(screen: Screen, run: Run): string | undefined {
  const { outcome, status } = run;
  if (status === RunStatus.CANCELLED) screen.say("Cancelled.", "dim");
  else if (outcome?.failure)
    screen.say(`${withCommand(outcome.failure)} (${outcome.failure.reason})`, "red");
  else {
    screen.sayMarkdown(outcome?.answer || "Nothing new.");
    return run.answerDigest;
  }
  return undefined;
}

import { Button, Group, Loader, Stack, Text } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { Fragment, type ReactNode, useEffect } from "react";
import { refusalOf } from "#api/refusal";
import { Actor } from "#proto/errand/common/v1/caller";
import {
  type Outcome,
  type Run,
  RunStatus,
} from "#proto/errand/conversation/v1/conversation_service";
import { cleanDraft } from "#wording/draft";
import { describeCost } from "#wording/run-words";
import { Markdown } from "../answers/markdown.tsx";
import { RunApprovals } from "../approvals/run-approvals.tsx";
import { inConsoleWords } from "../shared/console-words.ts";
import { Evidence } from "../shared/evidence.tsx";
import { onDemand } from "../shared/on-demand.tsx";
import { OwnerPrompt } from "../shared/owner-prompt.tsx";
import { Problem } from "../shared/problem.tsx";
import { When } from "../shared/when.tsx";
import classes from "./conversation.module.css";
import { FollowResults } from "./follow-result.tsx";
import { type DrawnAnswer, RunAnswer } from "./run-answer.tsx";
import { RunFiles } from "./run-files.tsx";
import { Step } from "./step.tsx";
import { useProgress } from "./use-progress.ts";

const ActionsTaken = onDemand(async () => (await import("../approvals/actions-taken.tsx")).default);

interface RunViewProps {
  id: string;
  /** The run as the list had it, shown until its stream has caught up. */
  listed: Run | undefined;
  /** Called with the run as it is on screen. */
  onShown(run: Run): void;
  onAnswerDrawn?(answer: DrawnAnswer): void;
  onSignIn(): void;
  /** Stands under the answer. */
  children: ReactNode;
}

const speakers: Partial<Record<Actor, string>> = {
  [Actor.OWNER]: "You",
  [Actor.SCHEDULER]: "The task's instruction",
  [Actor.DELEGATE]: "Another agent",
  [Actor.SURFACE]: "A bridge",
  [Actor.CHAT]: "Your Telegram chat",
};

/** One prompt, the steps that it led to, and its answer. */
export function RunView({ id, listed, onShown, onAnswerDrawn, onSignIn, children }: RunViewProps) {
  const { run, steps, draft, hasWaited, error, retry } = useProgress(id, listed);
  useEffect(() => void (run && onShown(run)), [run, onShown]);
  const answer = run?.outcome?.answer && <RunAnswer run={run} onDrawn={onAnswerDrawn} />;
  const written = <Draft text={draft} />;
  const isCutShort = run?.outcome && run.status !== RunStatus.SUCCEEDED;
  // Only a step can ask, so a run that has succeeded without one needs no look for approvals.
  const mayHaveAsked = run?.status !== RunStatus.SUCCEEDED || steps.length > 0;
  return (
    <Stack component="article" gap="xs">
      {run?.prompt && (
        <div className={classes.message}>
          <Text size="xs" c="dimmed">
            {speakers[run.actor]} · <When time={run.createdAt} />
          </Text>
          <p dir="auto">{run.prompt}</p>
        </div>
      )}
      {steps.map((step) => (
        <Fragment key={step.number}>
          <Draft text={step.narration} />
          <Step step={step} />
        </Fragment>
      ))}
      {hasWaited && written}
      {run && mayHaveAsked && <RunApprovals run={run} stepCount={steps.length} />}
      {!hasWaited && written}
      <Stack gap="xs" aria-live="polite">
        {run?.followHandle ? (
          // No model has a part in a recorded request, so its whole answer is the evidence.
          answer && <Evidence title="Your follow request">{answer}</Evidence>
        ) : (
          <>
            {!isCutShort && <FollowResults steps={steps} />}
            {answer}
          </>
        )}
        <RunFiles runId={id} steps={steps} />
        {isCutShort && (
          <ActionsTaken
            conversationId={run.conversationId || undefined}
            runId={id}
            besideApprovals
          />
        )}
        {run?.outcome && <Ending outcome={run.outcome} />}
      </Stack>
      {children}
      {!run?.outcome && !error && <Pending run={run} onSignIn={onSignIn} />}
      <Problem error={error} retry={retry} />
    </Stack>
  );
}

function Draft({ text }: { text: string }) {
  return text.trim() && <Markdown text={cleanDraft(text)} />;
}

function Pending({ run, onSignIn }: { run: Run | undefined; onSignIn(): void }) {
  if (run?.wait?.reason === "APPROVAL_NEEDED") return null;
  if (run?.wait?.reason === "SIGN_IN_NEEDED") {
    return (
      <OwnerPrompt label="Sign-in needed">
        <Group gap="xs">
          <KeyRound />
          <Text fw={600} flex="1 1 12rem" role="alert">
            The site is signed out. Sign in, and this carries on where it stopped.
          </Text>
          <Button onClick={onSignIn}>Sign in</Button>
        </Group>
      </OwnerPrompt>
    );
  }
  const state = run?.status === RunStatus.RUNNING ? "Working" : "Queued";
  return (
    <Group gap="xs" role="status">
      <Loader size="xs" type="dots" />
      <Text size="sm" c="dimmed">
        {run?.wait ? inConsoleWords(run.wait.message) : state}
      </Text>
    </Group>
  );
}

function Ending({ outcome: { status, answer, failure, nothingNew, usage } }: { outcome: Outcome }) {
  const tokens = usage ? usage.inputTokens + usage.outputTokens : 0;
  const stopped = status === RunStatus.CANCELLED;
  return (
    <>
      {nothingNew && !answer && <Text c="dimmed">Nothing new.</Text>}
      {stopped && <Text c="dimmed">Stopped.</Text>}
      {!stopped && failure && <Problem error={refusalOf(failure)} />}
      {usage && tokens > 0 && (
        <Text size="xs" c="dimmed">
          {tokens.toLocaleString()} tokens
          {usage.costUsd !== undefined && ` · ${describeCost(usage)}`}
        </Text>
      )}
    </>
  );
}

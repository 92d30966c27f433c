import { useQuery } from "@connectrpc/connect-query";
import { ApprovalService, Ground } from "#proto/errand/approval/v1/approval_service";
import { describeActionTaken, isActionTaken } from "#wording/action-taken";
import { printable } from "#wording/printable";
import { inConsoleWords } from "../shared/console-words.ts";
import { Evidence } from "../shared/evidence.tsx";
import { Problem } from "../shared/problem.tsx";
import { lookForResult } from "./look-for-result.ts";

interface ActionsTakenProps {
  conversationId: string | undefined;
  runId: string;
  /** Set where the run's approvals are on show, since each tells of its own action. */
  besideApprovals?: boolean;
}

/** What a run did on pages before it was stopped or failed. */
export default function ActionsTaken({
  conversationId,
  runId,
  besideApprovals,
}: ActionsTakenProps) {
  const { data, error } = useQuery(
    ApprovalService.method.listAudit,
    { conversationId, runId, page: { size: 200 } },
    {
      refetchInterval: ({ state }) =>
        state.data?.entries.some((entry) => isActionTaken(entry) && !entry.result)
          ? lookForResult(state)
          : false,
    },
  );
  const taken = data?.entries.filter(
    (one) => isActionTaken(one) && !(besideApprovals && one.ground === Ground.APPROVAL),
  );
  return (
    <>
      {taken?.toReversed().map((entry) => (
        <Evidence key={entry.id} title="Before it ended" label="Action taken">
          <p style={{ whiteSpace: "pre-wrap" }}>
            {printable(inConsoleWords(describeActionTaken(entry)))}
          </p>
        </Evidence>
      ))}
      <Problem error={error} />
    </>
  );
}

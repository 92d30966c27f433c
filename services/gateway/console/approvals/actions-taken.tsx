import { createClient } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { allPages } from "#api/all-pages";
import { ApprovalService, Ground } from "#proto/errand/approval/v1/approval_service";
import { describeActionTaken, isActionTaken } from "#wording/action-taken";
import { printable } from "#wording/printable";
import { transport } from "../session/api.ts";
import { inConsoleWords } from "../shared/console-words.ts";
import { Evidence } from "../shared/evidence.tsx";
import { Problem } from "../shared/problem.tsx";
import { lookForResult } from "./look-for-result.ts";

const approvals = createClient(ApprovalService, transport);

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
  const { data, error } = useQuery({
    queryKey: ["audit", conversationId, runId],
    queryFn: () =>
      allPages(
        (page) => approvals.listAudit({ conversationId, runId, page }),
        ({ entries }) => entries,
      ),
    refetchInterval: ({ state }) =>
      state.data?.some((entry) => isActionTaken(entry) && !entry.result)
        ? lookForResult(state)
        : false,
  });
  const taken = data?.filter(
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

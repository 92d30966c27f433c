import { createClient } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { allPages } from "#api/all-pages";
import { ApprovalService } from "#proto/errand/approval/v1/approval_service";
import type { Run } from "#proto/errand/conversation/v1/conversation_service";
import { transport } from "../session/api.ts";
import { onDemand } from "../shared/on-demand.tsx";
import { Problem } from "../shared/problem.tsx";
import { lookForResult } from "./look-for-result.ts";

const client = createClient(ApprovalService, transport);
const ApprovalCard = onDemand(async () => (await import("./approval-card.tsx")).default);

/** All that a run has asked its owner, oldest first, so that a new question comes below the others. */
export function RunApprovals({ run, stepCount }: { run: Run; stepCount: number }) {
  const isAsking = run.wait?.reason === "APPROVAL_NEEDED";
  const { data, error, refetch } = useQuery({
    queryKey: ["approvals", run.id],
    queryFn: () =>
      allPages(
        (page) => client.listApprovals({ runId: run.id, page }),
        ({ approvals }) => approvals,
      ),
    refetchInterval: ({ state }) => {
      if (isAsking) return 2000;
      const isUnderWay = state.data?.some(({ steps, result }) => steps.length > 0 && !result);
      return isUnderWay ? lookForResult(state) : false;
    },
  });
  useEffect(() => void refetch({ cancelRefetch: data !== undefined }), [run.status, stepCount]);
  return (
    <>
      {data?.toReversed().map((one) => (
        <ApprovalCard key={one.id} approval={one} />
      ))}
      {isAsking && <Problem error={error} retry={refetch} />}
    </>
  );
}

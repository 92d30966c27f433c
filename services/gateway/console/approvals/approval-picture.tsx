import { base64Encode } from "@bufbuild/protobuf/wire";
import { useQuery } from "@connectrpc/connect-query";
import { Text, UnstyledButton } from "@mantine/core";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { ApprovalService } from "#proto/errand/approval/v1/approval_service";
import { Problem } from "../shared/problem.tsx";
import classes from "./approvals.module.css";
import { findFirstMark } from "./find-marks.ts";

/**
 * Scrolled to its first mark, and either fitted to the card or large enough to read. A click changes
 * between the two. On a narrow screen a fitted page cannot be read, so there it begins enlarged.
 */
export function ApprovalPicture({ id }: { id: string }) {
  const { data, error } = useQuery(
    ApprovalService.method.getApprovalPicture,
    { id },
    { staleTime: "static" },
  );
  const [isEnlarged, setEnlarged] = useState(() => matchMedia("(max-width: 48em)").matches);
  const [mark, setMark] = useState<ReturnType<typeof findFirstMark>>();
  const source = useMemo(
    () => data && `data:${data.mediaType};base64,${base64Encode(data.image)}`,
    [data],
  );
  const frame = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (!frame.current || !mark) return;
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = frame.current;
    // A mark's number is at its control's upper right corner.
    frame.current.scrollTo(
      mark.x * scrollWidth - clientWidth * 0.85,
      mark.y * scrollHeight - clientHeight * 0.4,
    );
  }, [mark, isEnlarged]);
  if (!source) return <Problem error={error} />;
  return (
    <div>
      <UnstyledButton
        ref={frame}
        className={classes.picture}
        aria-pressed={isEnlarged}
        onClick={() => setEnlarged(!isEnlarged)}
      >
        <img
          src={source}
          alt="The page, with each step's control marked by its number"
          onLoad={({ currentTarget }) => setMark(findFirstMark(currentTarget))}
        />
      </UnstyledButton>
      <Text size="xs" c="dimmed" mt={4}>
        {isEnlarged ? "Scroll it, or press it to fit the page." : "Press it to enlarge it."}
      </Text>
    </div>
  );
}

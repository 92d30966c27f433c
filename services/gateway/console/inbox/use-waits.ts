import { createClient } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { allPages } from "#api/all-pages";
import { InboxService, type Notice } from "#proto/errand/inbox/v1/inbox_service";
import { transport } from "../session/api.ts";
import { useKeptForBack } from "../shared/way-back.ts";

const inbox = createClient(InboxService, transport);

/**
 * What has waited for the owner since the inbox was opened, in order of arrival. Nothing leaves and
 * nothing comes in above, so that no card takes the place of the one that the owner is pointing at.
 */
export function useWaits() {
  const { data, error } = useQuery({
    queryKey: ["waits"],
    queryFn: () =>
      allPages(
        (page) => inbox.listNotices({ waitingOnly: true, page }),
        ({ notices }) => notices,
      ),
    refetchInterval: 4000,
    gcTime: 0,
  });
  const [kept, setKept] = useKeptForBack<Notice[]>("waits", []);
  if (!data) return { notices: kept, error };
  const waiting = new Map(data.map((notice) => [notice.id, notice]));
  const arrived = data.filter(({ id }) => !kept.some((one) => one.id === id)).toReversed();
  const notices = [...kept, ...arrived].map(
    (notice) => waiting.get(notice.id) ?? { ...notice, waiting: false },
  );
  if (notices.some((notice, index) => notice.waiting !== kept[index]?.waiting)) setKept(notices);
  return { notices, error };
}

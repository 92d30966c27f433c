import { useInfiniteQuery, useQuery } from "@connectrpc/connect-query";
import { Anchor, Badge, Group, Paper, Stack, Text } from "@mantine/core";
import { ScrollText } from "lucide-react";
import { Link } from "wouter";
import { assertDefined } from "#api/assert-defined";
import { ApprovalService, type AuditEntry } from "#proto/errand/approval/v1/approval_service";
import type { Site } from "#proto/errand/site/v1/site_service";
import type { Token } from "#proto/errand/token/v1/token_service";
import { TokenService } from "#proto/errand/token/v1/token_service";
import { type Facts, summariseAction } from "#wording/describe-action";
import { factsOfAuditEntry } from "#wording/describe-audit";
import { printable } from "#wording/printable";
import { describeAuthority } from "../approvals/task-authority.ts";
import { inConsoleWords } from "../shared/console-words.ts";
import { Empty } from "../shared/empty.tsx";
import { FactList } from "../shared/fact-list.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { Older } from "../shared/older.tsx";
import { paging } from "../shared/paging.ts";
import { When } from "../shared/when.tsx";
import { useSites } from "../sites/use-sites.ts";

const { page, options } = paging(25);

export function Audit() {
  const list = useInfiniteQuery(ApprovalService.method.listAudit, { page }, options);
  const sites = useSites().data;
  const tokens = useQuery(TokenService.method.listTokens, { page: { size: 200 } }).data?.tokens;
  const all = list.data?.pages.flatMap(({ entries }) => entries) ?? [];
  return (
    <>
      <Loaded query={list}>
        {() =>
          all.length > 0 ? (
            all.map((entry) => (
              <Entry key={entry.id} entry={entry} facts={factsInWords(entry, sites, tokens)} />
            ))
          ) : (
            <Empty
              icon={ScrollText}
              title="No run has tried to change anything"
              description="Every action that is allowed or denied, and every signed-in page opened beyond a site's entry page, is recorded here, with who asked and what decided it."
            />
          )
        }
      </Loaded>
      <Older query={list} />
    </>
  );
}

/** The command line's facts, with names and sentences in the place of ids and codes. */
function factsInWords(entry: AuditEntry, sites: Site[] | undefined, tokens: Token[] = []): Facts {
  const { Conversation: _, ...facts } = factsOfAuditEntry({ ...entry, tokenId: "", reason: "" });
  const token = tokens.find(({ id }) => id === entry.tokenId);
  if (token) facts["Asked by"] += `, with the token ${token.name}`;
  if (entry.reason) facts["Decided by"] += `: ${entry.reason.toLowerCase().replaceAll("_", " ")}`;
  facts["Browser saw"] &&= inConsoleWords(facts["Browser saw"]);
  const detail = entry.action?.detail;
  const task = detail?.case === "task" && (detail.value.after ?? detail.value.before);
  if (!task) return facts;
  const { Site, Project, Scopes, Model, Mode, ...content } = facts;
  return { ...content, Access: sites && describeAuthority(task, sites) };
}

function Entry({ entry, facts }: { entry: AuditEntry; facts: Facts }) {
  const summary = printable(summariseAction(assertDefined(entry.action)));
  return (
    <Paper component="article" withBorder p="md">
      <Stack gap="xs">
        <Group justify="space-between" gap="xs">
          <Badge color={entry.allowed ? "green" : "red"} size="lg" fw={600}>
            {entry.allowed ? "Allowed" : "Denied"}
          </Badge>
          <When time={entry.createdAt} />
        </Group>
        <Text fw={600} style={{ overflowWrap: "anywhere" }}>
          {entry.conversationId ? (
            <Anchor component={Link} href={`/conversations/${entry.conversationId}`} inherit>
              {summary}
            </Anchor>
          ) : (
            summary
          )}
        </Text>
        <FactList facts={facts} />
      </Stack>
    </Paper>
  );
}

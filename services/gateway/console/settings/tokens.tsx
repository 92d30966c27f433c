import { useInfiniteQuery, useMutation, useQuery } from "@connectrpc/connect-query";
import { Badge, Checkbox, Group, NativeSelect, Text } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { isManagementScope } from "#policy/scopes";
import { defaultScopes, tokenKinds } from "#policy/token-kinds";
import { Actor } from "#proto/errand/common/v1/caller";
import { SessionService } from "#proto/errand/session/v1/session_service";
import { type Token, TokenService } from "#proto/errand/token/v1/token_service";
import { namesOfSites } from "#wording/token-sites";
import { placeErrors } from "../shared/field-errors.tsx";
import { FormDialog } from "../shared/form-dialog.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { NameField } from "../shared/name-field.tsx";
import { Older } from "../shared/older.tsx";
import { paging } from "../shared/paging.ts";
import { describeScopes, scopeLabels } from "../shared/scope-labels.ts";
import { When } from "../shared/when.tsx";
import { useSites } from "../sites/use-sites.ts";
import { Card, Confirmed, Intro, ShownOnce } from "./parts.tsx";

const { listTokens, createToken, revokeToken } = TokenService.method;
const { page, options } = paging(25);

const kinds: Partial<Record<Actor, { label: string; note: string }>> = {
  [Actor.OWNER]: { label: "Owner", note: "Acts as you: it can approve actions and connect sites." },
  [Actor.DELEGATE]: { label: "Delegate", note: "For another agent. It cannot approve anything." },
  [Actor.SURFACE]: {
    label: "Surface",
    note: "For a chat bridge. Its runs reach none of your sites.",
  },
};

export function Tokens() {
  const list = useInfiniteQuery(listTokens, { page }, options);
  return (
    <>
      <Intro add="Create a token" dialog={(close) => <CreateToken onClose={close} />}>
        A token lets a script or another agent use Errand's API.
      </Intro>
      <Loaded query={list}>
        {({ pages }) =>
          pages.flatMap(({ tokens }) => tokens.map((one) => <TokenCard key={one.id} token={one} />))
        }
      </Loaded>
      <Older query={list} />
    </>
  );
}

function TokenCard({ token }: { token: Token }) {
  const revoke = useMutation(revokeToken);
  return (
    <Card title={token.name} aside={<Badge size="lg">{kinds[token.actor]?.label}</Badge>}>
      {token.siteIds.length > 0 && <TokenSites token={token} />}
      <Text size="sm">{describeScopes(token.scopes)}</Text>
      <Group justify="space-between" gap="xs">
        <Text size="xs" c="dimmed">
          {token.current && "This session's token. "}
          {token.bootstrap && "Part of the install, so it cannot be revoked. "}
          {token.lastUsedAt ? "Last used: " : "Never used."}
          <When time={token.lastUsedAt} />
        </Text>
        {!token.bootstrap && (
          <Confirmed
            action="Revoke"
            name={token.name}
            mutation={revoke}
            onConfirm={() => revoke.mutate({ token: token.id })}
          >
            It stops working at once, and its unfinished runs are cancelled.
            {token.current && " You will be signed out."}
          </Confirmed>
        )}
      </Group>
    </Card>
  );
}

function TokenSites({ token }: { token: Token }) {
  return <Text size="sm">Reads only: {namesOfSites(token, useSites().data).join(", ")}</Text>;
}

function SiteLimit(props: { value: string[]; onChange(ids: string[]): void }) {
  const { data: sites } = useSites();
  if (!sites?.length) return null;
  return (
    <Checkbox.Group
      {...props}
      label="Lend it sites"
      description="It can then read these sites as you, and sees only the tasks and conversations that use no others."
    >
      {sites.map(({ id, name }) => (
        <Checkbox key={id} mt="xs" value={id} label={name} />
      ))}
    </Checkbox.Group>
  );
}

function CreateToken({ onClose }: { onClose(): void }) {
  // With no cache time, the secret leaves memory when the dialog closes.
  const create = useMutation(createToken, { gcTime: 0 });
  const held = useQuery(SessionService.method.getSession, {}).data?.caller?.scopes ?? [];
  const [name, setName] = useInputState("");
  const [actor, setActor] = useState(Actor.DELEGATE);
  const [chosen, setChosen] = useState<string[]>();
  const [sites, setSites] = useState<string[]>([]);
  const usual = defaultScopes(actor, sites).filter((scope) => held.includes(scope));
  const scopes = chosen ?? usual;
  const possible = held.filter((scope) => actor === Actor.OWNER || !isManagementScope(scope));
  const offered = sites.length > 0 ? usual : possible;
  if (create.data) {
    const use = "Send it as a bearer token, or set ERRAND_TOKEN to it.";
    return <ShownOnce title="Your token" use={use} secret={create.data.secret} onClose={onClose} />;
  }
  const form = placeErrors(create, ["name"]);
  return (
    <FormDialog
      title="Create a token"
      action="Create"
      mutation={form}
      onSubmit={() => create.mutate({ name: name.trim(), actor, scopes, sites })}
      onClose={onClose}
    >
      <NameField error={form.errors.name} required data-autofocus value={name} onChange={setName} />
      <NativeSelect
        label="Kind"
        description={kinds[actor]?.note}
        data={tokenKinds.map((kind) => ({ value: String(kind), label: kinds[kind]?.label ?? "" }))}
        value={String(actor)}
        onChange={({ target }) => {
          setActor(Number(target.value));
          setSites([]);
          setChosen(undefined);
        }}
      />
      {actor === Actor.DELEGATE && (
        <SiteLimit
          value={sites}
          onChange={(ids) => {
            // The first site and the last change which scopes there are to choose from.
            if (ids.length === 0 || sites.length === 0) setChosen(undefined);
            setSites(ids);
          }}
        />
      )}
      <Checkbox.Group label="It may" value={scopes} onChange={setChosen}>
        {offered.map((scope) => (
          <Checkbox
            key={scope}
            mt="xs"
            value={scope}
            label={
              sites.length > 0 && scope === "schedule.write"
                ? "Run tasks"
                : (scopeLabels.get(scope) ?? scope)
            }
            // An empty list would ask for the kind's defaults, which is more than is shown.
            required={scopes.length === 0}
          />
        ))}
      </Checkbox.Group>
    </FormDialog>
  );
}

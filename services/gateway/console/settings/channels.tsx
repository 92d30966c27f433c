import { useInfiniteQuery, useMutation, useQuery } from "@connectrpc/connect-query";
import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Send } from "lucide-react";
import { toWord } from "#api/enum-words";
import {
  type Channel,
  ChannelKind,
  ChannelKindSchema,
  ChannelService,
} from "#proto/errand/channel/v1/channel_service";
import { type Delivery, DeliveryState } from "#proto/errand/channel/v1/delivery";
import { describePairing } from "#wording/pairing-words";
import { Empty } from "../shared/empty.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { Older } from "../shared/older.tsx";
import { paging } from "../shared/paging.ts";
import { Explanation, Problem } from "../shared/problem.tsx";
import { When } from "../shared/when.tsx";
import { AddChannel } from "./add-channel.tsx";
import { kindLabels } from "./channel-kinds.ts";
import { EditChannel } from "./edit-channel.tsx";
import { PairingControls } from "./pairing.tsx";
import { Card, Confirmed, Intro } from "./parts.tsx";
import { StrandedTasks } from "./stranded-tasks.tsx";

const { listChannels, testChannel, removeChannel, listDeliveries, retryDelivery } =
  ChannelService.method;
const { page, options } = paging(10);

const states: Partial<Record<DeliveryState, [label: string, color: string]>> = {
  [DeliveryState.PENDING]: ["Sending", "yellow"],
  [DeliveryState.DELIVERED]: ["Delivered", "green"],
  [DeliveryState.FAILED]: ["Not delivered", "red"],
  [DeliveryState.UNKNOWN]: ["May not have arrived", "yellow"],
};

function State({ delivery }: { delivery: Delivery | undefined }) {
  const [label, color] = (delivery && states[delivery.state]) ?? [];
  return label && <Badge color={color}>{label}</Badge>;
}

export function Channels() {
  const list = useQuery(listChannels, {}, { refetchInterval: 4000 });
  return (
    <>
      <Intro add="Add a channel" dialog={(close) => <AddChannel onClose={close} />}>
        A channel brings briefings, and anything that needs you, to where you already look.
      </Intro>
      <Loaded query={list}>
        {({ channels }) =>
          channels.length > 0 ? (
            channels.map((channel) => <ChannelCard key={channel.id} channel={channel} />)
          ) : (
            <Empty
              icon={Send}
              title="No channels"
              description="Until you add one, such as ntfy, Telegram or email, everything stays in the inbox."
            />
          )
        }
      </Loaded>
    </>
  );
}

function ChannelCard({ channel }: { channel: Channel }) {
  const { id, name, kind, ...rest } = channel;
  const test = useMutation(testChannel);
  const remove = useMutation(removeChannel);
  const [isOpen, { toggle }] = useDisclosure();
  const [isEditing, editing] = useDisclosure();
  const state = rest.problem ? (
    <Badge color="red">Not working</Badge>
  ) : (
    <State delivery={rest.lastDelivery} />
  );
  return (
    <Card title={name} aside={state}>
      <Text size="sm" c="dimmed">
        {kindLabels[toWord(ChannelKindSchema, kind)]} · {rest.destination}
        {rest.pairing && ` · ${describePairing(rest.pairing)}`}
      </Text>
      {rest.problem && (
        <div>
          <Explanation message={rest.problem.message} />
        </div>
      )}
      <Group gap="xs">
        <Button
          size="xs"
          variant="default"
          loading={test.isPending}
          onClick={() => test.mutate({ channel: id })}
        >
          Send a test
        </Button>
        <Button size="xs" variant="default" aria-expanded={isOpen} onClick={toggle}>
          Deliveries
        </Button>
        <Button size="xs" variant="default" onClick={editing.open}>
          Edit
        </Button>
        {kind === ChannelKind.TELEGRAM && <PairingControls channel={channel} />}
        <Confirmed
          action="Remove"
          name={name}
          mutation={remove}
          warning={<StrandedTasks channel={id} />}
          onConfirm={() => remove.mutate({ channel: id })}
        >
          Nothing more is sent there, not even what is waiting. The inbox keeps everything.
        </Confirmed>
        <Text size="sm" role="status">
          {test.isSuccess && "The test was accepted."}
        </Text>
      </Group>
      <Problem error={rest.problem ? undefined : test.error} />
      {isEditing && <EditChannel channel={channel} onClose={editing.close} />}
      {isOpen && <Deliveries channel={id} />}
    </Card>
  );
}

function Deliveries({ channel }: { channel: string }) {
  const list = useInfiniteQuery(listDeliveries, { channel, page }, options);
  const retry = useMutation(retryDelivery);
  const all = list.data?.pages.flatMap(({ deliveries }) => deliveries) ?? [];
  const row = (delivery: Delivery) => (
    <Stack key={delivery.id} gap={4} mt="xs">
      <Group gap="xs">
        <Text size="sm" fw={500} flex="1 1 10rem">
          {delivery.noticeTitle}
        </Text>
        <When time={delivery.createdAt} />
        <State delivery={delivery} />
      </Group>
      {delivery.lastError && (
        <div>
          <Explanation message={delivery.lastError.message} />
          <Button
            size="xs"
            variant="default"
            mt={4}
            onClick={() => retry.mutate({ id: delivery.id })}
          >
            Send again
          </Button>
        </div>
      )}
    </Stack>
  );
  return (
    <>
      <Problem error={retry.error} />
      <Loaded query={list}>
        {() => (all.length > 0 ? all.map(row) : <Text size="sm">Nothing has been sent yet.</Text>)}
      </Loaded>
      <Older query={list} />
    </>
  );
}

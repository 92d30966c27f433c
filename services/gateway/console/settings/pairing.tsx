import { useMutation, useQuery } from "@connectrpc/connect-query";
import {
  Anchor,
  Button,
  Checkbox,
  Group,
  Image,
  Stack,
  Switch,
  Text,
  TextInput,
} from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useState } from "react";
import { renderSVG } from "uqr";
import {
  type Channel,
  ChannelService,
  type PairingLink,
  PairingState,
} from "#proto/errand/channel/v1/channel_service";
import { describePairing, linkWarning, picturesWarning } from "#wording/pairing-words";
import { Dialog } from "../shared/dialog.tsx";
import { FormDialog } from "../shared/form-dialog.tsx";
import { Problem } from "../shared/problem.tsx";
import { Confirmed } from "./parts.tsx";

const { listChannels, pairChannel, unpairChannel, setChannelPictures } = ChannelService.method;

export function PicturesChoice(props: { checked: boolean; onChange(checked: boolean): void }) {
  return (
    <Checkbox
      label="Send pictures"
      description={picturesWarning}
      checked={props.checked}
      onChange={({ target }) => props.onChange(target.checked)}
    />
  );
}

/** Shows the link and its code until the link has been opened, or has lapsed. */
export function PairingDialog(props: { channel: Channel; link: PairingLink; onClose(): void }) {
  const { channel, link, onClose } = props;
  const list = useQuery(listChannels, {}, { refetchInterval: 1500 });
  const listed =
    list.isFetchedAfterMount && list.data?.channels.find(({ id }) => id === channel.id);
  const { pairing } = listed || channel;
  const isWaiting = pairing?.state === PairingState.WAITING;
  return (
    <Dialog title={`Pair ${channel.name}`} onClose={onClose}>
      <Stack>
        {isWaiting && (
          <>
            <Text size="sm">Scan the code or open the link, and press Start in Telegram.</Text>
            <Image
              alt="The link as a QR code"
              w={220}
              mx="auto"
              src={`data:image/svg+xml,${encodeURIComponent(renderSVG(link.url, { border: 2 }))}`}
            />
            <Anchor
              href={link.url}
              target="_blank"
              rel="noreferrer"
              size="sm"
              style={{ overflowWrap: "anywhere" }}
            >
              {link.url}
            </Anchor>
            <Text size="sm" c="dimmed">
              {linkWarning} {pairing.pictures && picturesWarning}
            </Text>
          </>
        )}
        <Text size="sm" role="status" fw={500}>
          {pairing && `${channel.destination} is ${describePairing(pairing)}.`}
        </Text>
        <Group justify="end">
          <Button onClick={onClose} data-autofocus>
            Done
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

/** A Telegram channel's buttons: to pair it, or to unpair it and choose about pictures. */
export function PairingControls({ channel }: { channel: Channel }) {
  const [isPairing, setPairing] = useState(false);
  const unpair = useMutation(unpairChannel);
  const pictures = useMutation(setChannelPictures);
  const { id, name, pairing } = channel;
  return (
    <>
      {pairing?.state === PairingState.PAIRED ? (
        <>
          <Confirmed
            action="Unpair"
            name={name}
            mutation={unpair}
            onConfirm={() => unpair.mutate({ channel: id })}
          >
            The chat can no longer write or answer approvals, its runs are cancelled, and nothing
            more is sent to it.
          </Confirmed>
          <Switch
            size="xs"
            label="Pictures"
            checked={pairing.pictures}
            onChange={({ target }) => pictures.mutate({ channel: id, pictures: target.checked })}
          />
          <Problem error={pictures.error} />
        </>
      ) : (
        <Button size="xs" variant="default" onClick={() => setPairing(true)}>
          Pair
        </Button>
      )}
      {isPairing && <PairAgain channel={channel} onClose={() => setPairing(false)} />}
    </>
  );
}

function PairAgain({ channel, onClose }: { channel: Channel; onClose(): void }) {
  const pair = useMutation(pairChannel, { gcTime: 0 });
  const [token, setToken] = useInputState("");
  const [pictures, setPictures] = useState(true);
  if (pair.data?.channel && pair.data.pairingLink)
    return (
      <PairingDialog channel={pair.data.channel} link={pair.data.pairingLink} onClose={onClose} />
    );
  const submit = () =>
    pair.mutate({ channel: channel.id, token: token.trim(), withoutPictures: !pictures });
  return (
    <FormDialog
      title={`Pair ${channel.name}`}
      action="Make a link"
      mutation={pair}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextInput
        label="New bot token"
        description="Leave it empty to keep the bot's token."
        type="password"
        autoComplete="new-password"
        data-autofocus
        value={token}
        onChange={setToken}
      />
      {channel.pairing?.pictures !== false && (
        <PicturesChoice checked={pictures} onChange={setPictures} />
      )}
    </FormDialog>
  );
}

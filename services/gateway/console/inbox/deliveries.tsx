import { useMutation } from "@connectrpc/connect-query";
import { Alert, Button, Text } from "@mantine/core";
import { MailWarning } from "lucide-react";
import { ChannelService } from "#proto/errand/channel/v1/channel_service";
import { type Delivery, DeliveryState } from "#proto/errand/channel/v1/delivery";
import { NextStepButton } from "../shared/next-step-button.tsx";
import { Explanation, Problem } from "../shared/problem.tsx";

const troubles: Partial<Record<DeliveryState, string>> = {
  [DeliveryState.PENDING]: "Still trying to reach",
  [DeliveryState.FAILED]: "Not delivered to",
  [DeliveryState.UNKNOWN]: "May not have reached",
};

/** The channels that a notice has had trouble reaching. */
export function Deliveries({ deliveries }: { deliveries: Delivery[] }) {
  const retry = useMutation(ChannelService.method.retryDelivery);
  return (
    <>
      {deliveries.map(
        ({ id, state, channelName, lastError }) =>
          lastError && (
            <Alert key={id} color="yellow" role="note" p="sm" icon={<MailWarning />}>
              <Text size="sm" fw={600}>
                {troubles[state]} {channelName}
              </Text>
              <Explanation message={lastError.message} />
              <NextStepButton step={lastError.nextStep} size="xs" mt="xs" mr="xs" />
              <Button variant="default" size="xs" mt="xs" onClick={() => retry.mutate({ id })}>
                Send again
              </Button>
            </Alert>
          ),
      )}
      <Problem error={retry.error} />
    </>
  );
}

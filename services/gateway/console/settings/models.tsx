import { useMutation, useQuery } from "@connectrpc/connect-query";
import { Badge, Button, Group, Stack, Switch, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { modelName } from "#api/model-name";
import { describeTokenCap, hasTokenCap } from "#api/token-cap";
import {
  type Model,
  ModelService,
  type Provider,
  type TestModelResponse,
} from "#proto/errand/model/v1/model_service";
import { useDefaultMode } from "../pickers/mode-picker.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { Problem } from "../shared/problem.tsx";
import { AddProvider } from "./add-provider.tsx";
import { Defaults } from "./defaults.tsx";
import { Card, Confirmed, Intro } from "./parts.tsx";

const { getDefaults, listModels, removeProvider, updateModel, testModel } = ModelService.method;
const modelsShown = 12;

export function Models() {
  const catalog = useQuery(listModels, {});
  // The defaults are shown inside the catalog, and would otherwise be asked for only once it has come.
  useQuery(getDefaults, {}, { notifyOnChangeProps: [] });
  useDefaultMode();
  return (
    <Loaded query={catalog}>
      {({ models, providers }) => (
        <>
          <Defaults models={models} />
          <Intro add="Add a provider" dialog={(close) => <AddProvider onClose={close} />}>
            A provider gives Errand its language models. Without one, the built-in digest lists a
            site's new items by fixed rules.
          </Intro>
          {providers.map((provider) => (
            <ProviderCard
              key={provider.id}
              provider={provider}
              models={models.filter(({ providerId }) => providerId === provider.id)}
            />
          ))}
        </>
      )}
    </Loaded>
  );
}

function ProviderCard({ provider, models }: { provider: Provider; models: Model[] }) {
  const { id, url, fromEnvironment } = provider;
  const remove = useMutation(removeProvider);
  const defaults = useQuery(getDefaults, {}).data;
  const [search, setSearch] = useInputState("");
  const found = models.filter(({ modelId }) =>
    modelId.toLowerCase().includes(search.toLowerCase()),
  );
  const aside = fromEnvironment ? (
    <Badge color="gray">Set by the operator</Badge>
  ) : (
    <Confirmed action="Remove" name={id} mutation={remove} onConfirm={() => remove.mutate({ id })}>
      Errand forgets its key. Tasks that use its models fail until you give them another.
    </Confirmed>
  );
  return (
    <Card title={id} aside={aside}>
      {url && (
        <Text size="sm" c="dimmed">
          {url}
        </Text>
      )}
      {defaults && models.some(hasTokenCap) && (
        <Text size="sm">{describeTokenCap(defaults.dailyTokenCap)}</Text>
      )}
      {models.length > modelsShown && (
        <TextInput
          label="Find a model"
          description={`Showing ${Math.min(found.length, modelsShown)} of ${models.length}.`}
          value={search}
          onChange={setSearch}
        />
      )}
      {found.slice(0, modelsShown).map((model) => (
        <ModelRow key={model.modelId} model={model} />
      ))}
    </Card>
  );
}

function ModelRow({ model }: { model: Model }) {
  const { modelId, enabled, aliases, contextWindow, price } = model;
  const name = modelName(model);
  const update = useMutation(updateModel);
  const test = useMutation(testModel);
  const facts = [
    ...aliases,
    contextWindow && `${contextWindow.toLocaleString()} tokens`,
    price ? `$${price.input} in, $${price.output} out, a million tokens` : "price unknown",
  ];
  return (
    <Stack role="group" aria-label={name} gap={4}>
      <Group justify="space-between" wrap="nowrap">
        <Switch
          label={modelId}
          description={facts.filter(Boolean).join(" · ")}
          checked={enabled}
          onChange={() => update.mutate({ model: name, settings: { enabled: !enabled } })}
        />
        <Button
          size="xs"
          variant="default"
          flex="none"
          disabled={!enabled}
          loading={test.isPending}
          onClick={() => test.mutate({ model: name })}
        >
          Test
        </Button>
      </Group>
      <Problem error={update.error ?? test.error} />
      <Text size="sm" role="status">
        {test.data && verdictOf(test.data)}
      </Text>
    </Stack>
  );
}

function verdictOf({ callsTools, cutsInput, testedTokens, windowLowered }: TestModelResponse) {
  if (!callsTools) return "It answers, but calls no tools, so it cannot read a site or a project.";
  if (!cutsInput) return "It works: it calls tools, and takes in a long input whole.";
  const remedy = windowLowered
    ? "Its window has been lowered to fit."
    : "Its window is set too high.";
  return `It lost part of an input of about ${testedTokens} tokens. ${remedy}`;
}

import { useQuery } from "@connectrpc/connect-query";
import { Accordion, Checkbox, Fieldset, SimpleGrid, Stack, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { fromWord, toWord } from "#api/enum-words";
import { runScopes } from "#policy/scopes";
import { ChannelService } from "#proto/errand/channel/v1/channel_service";
import { PermissionMode, ThinkingLevelSchema } from "#proto/errand/common/v1/execution";
import { plainEntries } from "#tasks/task-fields";
import { ModePicker, useDefaultMode } from "../../pickers/mode-picker.tsx";
import { ModelPicker } from "../../pickers/model-picker.tsx";
import { ProjectPicker } from "../../pickers/project-picker.tsx";
import { SitePicker } from "../../pickers/site-picker.tsx";
import type { FieldErrors } from "../../shared/field-errors.tsx";
import { Loaded } from "../../shared/loaded.tsx";
import { NameField } from "../../shared/name-field.tsx";
import { scopeLabels } from "../../shared/scope-labels.ts";
import { fieldLabels } from "../field-words.ts";
import type { Draft } from "./draft.ts";
import { PlainInputs } from "./plain-inputs.tsx";
import { TimingFields, timingFields } from "./timing-fields.tsx";

interface FieldsProps {
  draft: Draft;
  errors: FieldErrors;
  change(fields: Partial<Draft>): void;
}

const twoColumns = { base: 1, xs: 2 };
const section = { mx: 0, miw: 0, styles: { legend: { fontWeight: 650 } } };
const siteScope = "browser.profile.read";

const foldedAway = plainEntries
  .map(([, field]) => field)
  .filter((field) => field.section === "limits" || field.section === "output");

/** The fields that show a refusal beside themselves. */
export const fieldsWithErrors = [
  "name",
  "instruction",
  "sites",
  "project",
  "model",
  "channels",
  ...timingFields,
  ...foldedAway.map(({ proto }) => proto.localName),
];

export function TaskFields(props: FieldsProps) {
  const { draft, errors, change } = props;
  return (
    <>
      <NameField
        label={fieldLabels.name}
        required
        error={errors.name}
        value={draft.name}
        onChange={({ target }) => change({ name: target.value })}
      />
      <Textarea
        label={fieldLabels.instruction}
        description="What to look for, and how to report it. Never put a password here."
        required
        rows={5}
        resize="vertical"
        error={errors.instruction}
        value={draft.instruction}
        onChange={({ target }) => change({ instruction: target.value })}
      />
      <Fieldset {...section} legend="When">
        <TimingFields
          errors={errors}
          value={draft.timing}
          onChange={(timing) => change({ timing })}
        />
      </Fieldset>
      <Fieldset {...section} legend="Access">
        <Access {...props} />
      </Fieldset>
      <Fieldset {...section} legend="Thinking">
        <SimpleGrid cols={twoColumns} spacing="sm">
          <ModelPicker
            error={errors.model}
            value={{
              model: draft.model,
              thinkingLevel: fromWord(ThinkingLevelSchema, draft.thinking) ?? 0,
            }}
            onChange={({ model, thinkingLevel }) =>
              change({
                model,
                thinking: thinkingLevel ? toWord(ThinkingLevelSchema, thinkingLevel) : "",
              })
            }
          />
        </SimpleGrid>
      </Fieldset>
      <Fieldset {...section} legend="Briefings">
        <Briefings {...props} />
      </Fieldset>
      <Limits {...props} />
    </>
  );
}

function Access({ draft, errors, change }: FieldsProps) {
  const adding = (...more: string[]) => [...new Set([...draft.scopes, ...more])].sort();
  const without = (area: string) => draft.scopes.filter((scope) => !scope.startsWith(area));
  const hasSite = draft.sites.length > 0;
  const needs = (scope: string) =>
    (scope.startsWith("browser.") && !hasSite) || (scope.startsWith("project.") && !draft.project);
  const isFixed = (scope: string) =>
    draft.scopes.includes(scope) ? scope === siteScope && hasSite : needs(scope);
  // A task's run never has the task tools, so their scopes are shown only to be taken away.
  const offered = runScopes.filter(
    (scope) => !scope.startsWith("schedule.") || draft.scopes.includes(scope),
  );
  return (
    <Stack gap="sm">
      <SimpleGrid cols={twoColumns} spacing="sm">
        <SitePicker
          error={errors.sites}
          value={draft.sites}
          onChange={(sites) =>
            change({ sites, scopes: sites.length > 0 ? adding(siteScope) : without("browser.") })
          }
        />
        <ProjectPicker
          error={errors.project}
          value={draft.project}
          note={
            Boolean(draft.project) &&
            !draft.scopes.some((scope) => scope.startsWith("project.")) &&
            "The task has no access to its files until you allow that below."
          }
          onChange={(project) =>
            change({ project, scopes: project ? adding("project.read") : without("project.") })
          }
        />
      </SimpleGrid>
      <Checkbox.Group
        label={fieldLabels.scopes}
        value={draft.scopes}
        onChange={(scopes) => change({ scopes: scopes.toSorted() })}
      >
        <SimpleGrid cols={twoColumns} spacing="xs" mt={6}>
          {offered.map((scope) => (
            <Checkbox
              key={scope}
              value={scope}
              label={scopeLabels.get(scope)}
              disabled={isFixed(scope)}
            />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
      <TaskMode {...{ draft, errors, change }} />
    </Stack>
  );
}

/** A task with no mode of its own runs in Ask, unless it is manual: then it follows the owner's default. */
function TaskMode({ draft, change }: FieldsProps) {
  const byDefault = useDefaultMode();
  const onChange = (mode: PermissionMode) => change({ mode });
  return draft.timing.kind === "manual" ? (
    <ModePicker value={draft.mode} onChange={onChange} byDefault={byDefault} />
  ) : (
    <ModePicker value={draft.mode || PermissionMode.ASK} onChange={onChange} />
  );
}

function Briefings(props: FieldsProps) {
  return (
    <Stack gap="sm">
      <SimpleGrid cols={twoColumns} spacing="sm">
        <PlainInputs section="briefings" {...props} />
      </SimpleGrid>
      <Channels {...props} />
    </Stack>
  );
}

function Channels({ draft: { channels: chosen }, errors, change }: FieldsProps) {
  const list = useQuery(ChannelService.method.listChannels, {});
  return (
    <Loaded query={list}>
      {({ channels }) => {
        const names = new Map(channels.map(({ id, name }) => [id, name]));
        if (names.size === 0 && !chosen) {
          return (
            <Text size="sm" c="dimmed">
              Briefings arrive in the inbox. To get them elsewhere too, add a channel in Settings.
            </Text>
          );
        }
        return (
          <>
            <Checkbox
              label="Send to every channel, later ones too"
              checked={!chosen}
              onChange={() => change({ channels: chosen ? undefined : [...names.keys()].sort() })}
            />
            {chosen && (
              <Checkbox.Group
                label={fieldLabels.channels}
                description="With none, briefings stay in the inbox and trouble goes to every channel."
                error={errors.channels}
                value={chosen}
                onChange={(ids) => change({ channels: ids.toSorted() })}
              >
                {[...new Set([...names.keys(), ...chosen])].map((id) => (
                  <Checkbox
                    key={id}
                    mt="xs"
                    value={id}
                    label={names.get(id) ?? "A removed channel"}
                  />
                ))}
              </Checkbox.Group>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Limits({ draft, errors, change }: FieldsProps) {
  const [open, setOpen] = useState<string | null>(null);
  const refused = foldedAway.find(({ proto }) => errors[proto.localName])?.section;
  if (refused && refused !== open) setOpen(refused);
  return (
    <Accordion
      value={open}
      onChange={setOpen}
      transitionDuration={0}
      variant="contained"
      order={2}
      styles={{ item: { transition: "none" } }}
    >
      <Accordion.Item value="limits">
        <Accordion.Control fz="sm">Limits</Accordion.Control>
        <Accordion.Panel>
          <SimpleGrid cols={twoColumns} spacing="sm">
            <PlainInputs section="limits" errors={errors} draft={draft} change={change} />
          </SimpleGrid>
        </Accordion.Panel>
      </Accordion.Item>
      <Accordion.Item value="output">
        <Accordion.Control fz="sm">Result as JSON</Accordion.Control>
        <Accordion.Panel>
          <Textarea
            label={fieldLabels.outputSchema}
            description="A JSON Schema. The API and webhooks then give each result as JSON that fits it."
            placeholder={'{"type": "object", "properties": {"price": {"type": "number"}}}'}
            autosize
            minRows={3}
            maxRows={16}
            spellCheck={false}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            error={errors.outputSchema}
            value={draft.outputSchema}
            onChange={({ target }) => change({ outputSchema: target.value })}
          />
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}

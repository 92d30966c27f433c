import { timestampDate } from "@bufbuild/protobuf/wkt";
import { createClient } from "@connectrpc/connect";
import { Checkbox, Group, NativeSelect, SimpleGrid, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ChangeEvent } from "react";
import { fieldProblemsOf } from "#api/field-problems";
import { failureOf } from "#api/refusal";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { describeCadence, shortMonthWarning } from "#wording/task-words";
import type { PickerProps } from "../../pickers/choice.tsx";
import { ZonePicker } from "../../pickers/zone-picker.tsx";
import { transport } from "../../session/api.ts";
import { inConsoleWords } from "../../shared/console-words.ts";
import type { FieldErrors } from "../../shared/field-errors.tsx";
import { type Timing, toCadence, weekdays } from "./timing.ts";

const tasks = createClient(TaskService, transport);

const kinds: { value: Timing["kind"]; label: string }[] = [
  { value: "manual", label: "Only when I run it" },
  { value: "once", label: "Once" },
  { value: "interval", label: "At an interval" },
  { value: "daily", label: "Daily" },
  { value: "weekly", label: "Weekly" },
  { value: "monthly", label: "Monthly" },
  { value: "cron", label: "By a cron expression" },
];

/** The fields of a request that a timing fills. */
export const timingFields = ["cadence", "at", "every", "cron", "timeZone"];

export function TimingFields({
  value,
  onChange,
  errors,
}: PickerProps<Timing> & { errors: FieldErrors }) {
  const error = timingFields.map((field) => errors[field]).find(Boolean);
  const { kind } = value;
  const bind = (key: Exclude<keyof Timing, "weekdays">) => ({
    value: value[key],
    onChange: (event: ChangeEvent<{ value: string }>) =>
      onChange({ ...value, [key]: event.target.value }),
  });
  return (
    <Stack gap="sm">
      <SimpleGrid type="container" cols={{ base: 1, "560px": 3 }} spacing="sm">
        <NativeSelect label="Runs" data={kinds} {...bind("kind")} />
        {kind === "once" && (
          <TextInput label="On" type="datetime-local" error={error} {...bind("at")} />
        )}
        {kind === "interval" && (
          <TextInput label="Every" placeholder="30m, 6h or 2d" error={error} {...bind("every")} />
        )}
        {kind === "cron" && (
          <TextInput label="Expression" spellCheck={false} error={error} {...bind("cron")} />
        )}
        {["daily", "weekly", "monthly"].includes(kind) && (
          <TextInput
            label="At"
            type="time"
            error={(kind === "daily" || !value.time) && error}
            {...bind("time")}
          />
        )}
        {kind !== "manual" && kind !== "interval" && (
          <ZonePicker value={value.zone} onChange={(zone) => onChange({ ...value, zone })} />
        )}
      </SimpleGrid>
      {kind === "monthly" && (
        <TextInput
          label="Days of the month"
          description="Such as 1, 15 or last."
          error={value.time && error}
          {...bind("monthDays")}
        />
      )}
      {kind === "weekly" && (
        <Checkbox.Group
          label="Days"
          error={value.time && error}
          value={value.weekdays}
          onChange={(days) => onChange({ ...value, weekdays: days })}
        >
          <Group mt={4}>
            {weekdays.map((day) => (
              <Checkbox key={day} value={day} label={day} />
            ))}
          </Group>
        </Checkbox.Group>
      )}
      {kind !== "manual" && !error && <Preview timing={value} />}
    </Stack>
  );
}

/** The scheduler's own answer, so that what is shown is what will happen. */
async function preview(timing: Timing) {
  const cadence = toCadence(timing);
  if (!cadence) return null;
  const { times } = await tasks.previewCadence({ cadence, count: 3 });
  const { format } = new Intl.DateTimeFormat(undefined, {
    timeZone: timing.zone,
    dateStyle: "full",
    timeStyle: "short",
  });
  const words = [describeCadence(cadence), shortMonthWarning(cadence)].filter(Boolean).join(". ");
  return { words, times: times.map((at) => format(timestampDate(at))) };
}

function Preview({ timing }: { timing: Timing }) {
  const [settled] = useDebouncedValue(timing, 200);
  const { data, error } = useQuery({
    queryKey: ["preview", settled],
    queryFn: () => preview(settled),
    placeholderData: keepPreviousData,
  });
  return (
    <Stack role="status" aria-label="Next times" gap={0} mih={80}>
      <Text size="sm" fw={500} c={error ? "var(--mantine-color-error)" : undefined}>
        {error
          ? inConsoleWords(fieldProblemsOf(error)[0]?.description ?? failureOf(error).message)
          : data?.words}
      </Text>
      {!error &&
        [...new Set(data?.times)].map((time) => (
          <Text key={time} size="sm" c="dimmed">
            {time}
          </Text>
        ))}
    </Stack>
  );
}

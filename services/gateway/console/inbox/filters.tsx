import { createClient } from "@connectrpc/connect";
import { Checkbox, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import { allPages } from "#api/all-pages";
import { TaskService } from "#proto/errand/task/v1/task_service";
import { transport } from "../session/api.ts";
import { browsersZone } from "../shared/zones.ts";
import { isBackwards } from "./period.ts";

type Key = "search" | "task" | "since" | "until" | "unread" | "show";

/** The inbox's filters live in the URL, so that a reload, a bookmark and Back all keep them. */
export function useFilters() {
  const [parameters, setParameters] = useSearchParams();
  const get = (key: Key) => parameters.get(key) ?? "";
  const filters = {
    search: get("search").trim(),
    task: get("task"),
    since: get("since"),
    until: get("until"),
    unreadOnly: get("unread") !== "",
  };
  function change(changes: Partial<Record<Key, string>>) {
    const next = new URLSearchParams(location.search);
    for (const [key, value] of Object.entries(changes)) {
      if (value) next.set(key, value);
      else next.delete(key);
    }
    setParameters(next, { replace: true });
  }
  return { filters, show: get("show"), isNarrowed: Object.values(filters).some(Boolean), change };
}

interface FilterBarProps {
  /** Reading every task takes a while, so it waits until the notices have been read. */
  isListRead: boolean;
  /** They lead the row of filters. */
  children: ReactNode;
}

export function FilterBar({ isListRead, children }: FilterBarProps) {
  const { filters, change } = useFilters();
  const hasDates = filters.search || filters.since || filters.until;
  return (
    <Stack component="search" gap="xs">
      <SearchBox value={filters.search} onChange={(search) => change({ search })} />
      <Group gap="sm">
        {children}
        <TaskFilter
          mayRead={isListRead || filters.task !== ""}
          value={filters.task}
          onChange={(task) => change({ task })}
        />
        <Checkbox
          label="Unread"
          checked={filters.unreadOnly}
          onChange={({ currentTarget }) => change({ unread: currentTarget.checked ? "1" : "" })}
        />
      </Group>
      {hasDates && <Dates />}
    </Stack>
  );
}

function Dates() {
  const { filters, change } = useFilters();
  return (
    <Group gap="sm" align="start" role="group" aria-labelledby="zone-of-days">
      {(["since", "until"] as const).map((key) => (
        <TextInput
          key={key}
          type="date"
          size="xs"
          label={key === "since" ? "From" : "To"}
          error={key === "until" && isBackwards(filters) && "Choose a day that is not before From."}
          value={filters[key]}
          onChange={({ currentTarget }) => change({ [key]: currentTarget.value })}
        />
      ))}
      <Text id="zone-of-days" size="xs" c="dimmed" w="100%">
        Days are counted in your time zone{browsersZone() && `, ${browsersZone()}`}.
      </Text>
    </Group>
  );
}

interface FieldProps {
  value: string;
  onChange(value: string): void;
}

/** Searches at a pause in the typing. */
function SearchBox({ value, onChange }: FieldProps) {
  const [typed, setTyped] = useState(value);
  const report = useDebouncedCallback(onChange, 250);
  // The URL also changes from outside, as by the link to the inbox.
  useEffect(() => setTyped((text) => (text.trim() === value ? text : value)), [value]);
  return (
    <TextInput
      type="search"
      aria-label="Search"
      placeholder="Search briefings and conversations"
      leftSection={<Search size={16} />}
      maxLength={500}
      value={typed}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        report(currentTarget.value.trim());
      }}
    />
  );
}

function TaskFilter({ mayRead, value, onChange }: FieldProps & { mayRead: boolean }) {
  const { data } = useQuery({
    queryKey: ["task names"],
    enabled: mayRead,
    queryFn: () =>
      allPages(
        (page) => createClient(TaskService, transport).listTasks({ page, skipOccurrences: true }),
        ({ tasks }) => tasks,
      ),
  });
  const tasks = (data ?? [])
    .map(({ id, definition }) => ({ value: id, label: definition?.name ?? id }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const chosen = tasks.find((task) => task.value === value || task.label === value);
  const unlisted = value && !chosen ? [{ value, label: "Another task" }] : [];
  return (
    <NativeSelect
      aria-label="Task"
      maw={220}
      data={[{ value: "", label: "All tasks" }, ...unlisted, ...tasks]}
      value={chosen?.value ?? value}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

import { useQuery } from "@connectrpc/connect-query";
import { Badge, ThemeIcon } from "@mantine/core";
import { Check, Clock, Ellipsis, type LucideIcon, Minus, TriangleAlert, X } from "lucide-react";
import { ModelService } from "#proto/errand/model/v1/model_service";
import { SiteState } from "#proto/errand/site/v1/site_service";
import {
  type Occurrence,
  OccurrenceStatus,
  type Task,
  type TaskDefinition,
} from "#proto/errand/task/v1/task";
import { siteIdsOf } from "#tasks/sites";
import { describeOutcome, describeState } from "#wording/task-words";
import { useProjects } from "../pickers/use-projects.ts";
import { useSites } from "../sites/use-sites.ts";

const looks: Partial<Record<OccurrenceStatus, [color: string, icon: LucideIcon]>> = {
  [OccurrenceStatus.STARTED]: ["indigo", Ellipsis],
  [OccurrenceStatus.SUCCEEDED]: ["green", Check],
  [OccurrenceStatus.FAILED]: ["red", X],
  [OccurrenceStatus.UNAUTHORIZED]: ["red", X],
  [OccurrenceStatus.MISSED]: ["yellow", Clock],
};

export function OutcomeMark({ occurrence }: { occurrence: Occurrence }) {
  const { status, missingSources } = occurrence;
  const isPartial = status === OccurrenceStatus.SUCCEEDED && missingSources.length > 0;
  const [color, Icon] = isPartial ? ["yellow", TriangleAlert] : (looks[status] ?? ["gray", Minus]);
  const words = describeOutcome(occurrence);
  return (
    <ThemeIcon role="img" aria-label={words} title={words} variant="light" size="sm" color={color}>
      <Icon size={14} />
    </ThemeIcon>
  );
}

const stateColors: Record<string, string> = {
  active: "green",
  paused: "yellow",
  missed: "yellow",
  failed: "red",
};

export function StateBadge({ task }: { task: Task }) {
  const state = describeState(task);
  const color = stateColors[state] ?? "gray";
  return (
    <Badge color={color} size="lg" fw={600} tt="capitalize" flex="none">
      {state}
    </Badge>
  );
}

/** Finds what a task refers to that would fail its next run. */
export function useBrokenParts() {
  const sites = useSites({ isWatched: true }).data;
  const projects = useProjects().data;
  const models = useQuery(ModelService.method.listModels, {}).data?.models;
  return (definition: TaskDefinition): string[] => {
    const { workspacePath, providerId, modelId } = definition;
    const pinned = siteIdsOf(definition).map((pin) => sites?.find(({ id }) => id === pin));
    const model = models?.find((one) => one.providerId === providerId && one.modelId === modelId);
    const project = projects?.find((one) => one.workspacePath === workspacePath);
    return [
      sites &&
        pinned.includes(undefined) &&
        `${pinned.length > 1 ? "One of its sites" : "Its site"} has been removed.`,
      ...pinned.map(
        (site) => site && site.state !== SiteState.READY && `${site.name} needs a sign-in.`,
      ),
      modelId && models && !model?.enabled && `${providerId}/${modelId} is unavailable.`,
      workspacePath && projects && !project && "Its project has been removed.",
    ].filter((part): part is string => Boolean(part));
  };
}

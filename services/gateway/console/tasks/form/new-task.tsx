import { create } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { PermissionMode } from "#proto/errand/common/v1/execution";
import { ModelService } from "#proto/errand/model/v1/model_service";
import { ProjectService } from "#proto/errand/project/v1/project_service";
import { type TaskDefinition, TaskDefinitionSchema } from "#proto/errand/task/v1/task";
import { transport } from "../../session/api.ts";
import { keepDrafts } from "../../shared/kept-drafts.ts";
import { Loaded } from "../../shared/loaded.tsx";
import { Page } from "../../shared/page.tsx";
import { createTask } from "../create-task.ts";
import { ChoicesAhead } from "./choices-ahead.ts";
import { applyDraft, type Draft, differences, toDraft } from "./draft.ts";
import { TaskForm } from "./task-form.tsx";
import { homeZone } from "./timing.ts";

const useKept = keepDrafts<{ blank: TaskDefinition; draft: Draft }>();

/** The form shows the defaults that a new task copies, so that what is saved is what was seen. */
async function readDefaults(): Promise<TaskDefinition> {
  const [{ model }, { project }] = await Promise.all([
    createClient(ModelService, transport).getDefaults({}),
    createClient(ProjectService, transport).getProject({}),
  ]);
  return create(TaskDefinitionSchema, {
    workspacePath: project?.workspacePath,
    permissionMode: PermissionMode.ASK,
    providerId: model?.providerId,
    modelId: model?.modelId,
  });
}

export function NewTask() {
  const defaults = useQuery({ queryKey: ["new task"], queryFn: readDefaults, gcTime: 0 });
  return (
    <Page title="New task">
      <ChoicesAhead />
      <Loaded query={defaults}>{(blank) => <Creator blank={blank} />}</Loaded>
    </Page>
  );
}

function Creator(props: { blank: TaskDefinition }) {
  const [, navigate] = useLocation();
  const kept = useKept(
    "new",
    () => ({ ...props, draft: toDraft(props.blank, homeZone) }),
    ({ blank, draft }) => differences(toDraft(blank, homeZone), draft).length > 0,
  );
  const { blank, draft } = kept.value;
  const save = useMutation({
    mutationFn: async () =>
      createTask({
        definition: applyDraft(blank, draft, homeZone),
        skipDefaults: {
          project: true,
          model: true,
          mode: draft.timing.kind === "manual" && !draft.mode,
        },
      }),
    onSuccess({ id }) {
      kept.forget();
      navigate(`/tasks/${id}`, { replace: true });
    },
  });
  return (
    <TaskForm
      draft={draft}
      change={(fields) => kept.setValue((now) => ({ ...now, draft: { ...now.draft, ...fields } }))}
      kept={kept}
      save={save}
      back="/tasks"
    />
  );
}

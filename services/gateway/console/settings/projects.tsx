import { createClient } from "@connectrpc/connect";
import { useMutation } from "@connectrpc/connect-query";
import { Badge, Button, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation as useAnyMutation } from "@tanstack/react-query";
import { Folder } from "lucide-react";
import { refusal, tolerate } from "#api/refusal";
import { type Project, ProjectService } from "#proto/errand/project/v1/project_service";
import { useProjects } from "../pickers/use-projects.ts";
import { transport } from "../session/api.ts";
import { Empty } from "../shared/empty.tsx";
import { placeErrors } from "../shared/field-errors.tsx";
import { FormDialog } from "../shared/form-dialog.tsx";
import { Loaded } from "../shared/loaded.tsx";
import { NameField } from "../shared/name-field.tsx";
import { Problem } from "../shared/problem.tsx";
import { Card, Confirmed, Intro } from "./parts.tsx";

const { addProject, removeProject } = ProjectService.method;

export function Projects() {
  return (
    <>
      <Intro add="Add a project" dialog={(close) => <AddProject onClose={close} />}>
        A project is a folder where runs can read and keep files. New tasks and conversations start
        in the current one.
      </Intro>
      <Loaded query={useProjects()}>
        {(all) =>
          all.length > 0 ? (
            all.map((project) => <ProjectCard key={project.id} project={project} />)
          ) : (
            <Empty icon={Folder} title="No projects" description="A briefing does not need one." />
          )
        }
      </Loaded>
    </>
  );
}

function ProjectCard({ project: { id, name, workspacePath, current } }: { project: Project }) {
  const choose = useMutation(addProject);
  const remove = useMutation(removeProject);
  return (
    <Card title={name} aside={current && <Badge size="lg">Current</Badge>}>
      <Text size="sm" c="dimmed">
        {workspacePath}
      </Text>
      <Group gap="xs">
        <Button
          size="xs"
          variant="default"
          onClick={() => choose.mutate({ name, path: workspacePath, current: !current })}
        >
          {current ? "Stop using as current" : "Make current"}
        </Button>
        <Confirmed
          action="Remove"
          name={name}
          mutation={remove}
          onConfirm={() => remove.mutate({ project: id })}
        >
          Its tasks are paused. The folder and its files stay.
        </Confirmed>
      </Group>
      <Problem error={choose.error} />
    </Card>
  );
}

/** To the API, adding a project again means changing whether it is current. Here that would be a slip. */
async function addNewProject(request: { name: string; path: string; current: boolean }) {
  const projects = createClient(ProjectService, transport);
  const { name } = request;
  const known = await projects.getProject({ project: name }).catch(tolerate("PROJECT_NOT_FOUND"));
  if (known?.project?.name === name)
    throw refusal("NAME_TAKEN", `You already have a project "${name}". Choose another name.`);
  return projects.addProject(request);
}

function AddProject({ onClose }: { onClose(): void }) {
  const add = useAnyMutation({ mutationFn: addNewProject, onSuccess: onClose });
  const [name, setName] = useInputState("");
  const [path, setPath] = useInputState("");
  const [current, setCurrent] = useInputState(false);
  const form = placeErrors(add, ["name", "path"]);
  return (
    <FormDialog
      title="Add a project"
      action="Add"
      mutation={form}
      onSubmit={() => add.mutate({ name: name.trim(), path: path.trim(), current })}
      onClose={onClose}
    >
      <NameField error={form.errors.name} required data-autofocus value={name} onChange={setName} />
      <TextInput
        label="Folder"
        description="Inside the folder where Errand keeps your projects. It is made if it is missing."
        placeholder={name}
        autoCapitalize="none"
        error={form.errors.path}
        value={path}
        onChange={setPath}
      />
      <Checkbox label="Make it the current project" checked={current} onChange={setCurrent} />
    </FormDialog>
  );
}

import { useMutation } from "@connectrpc/connect-query";
import { Badge, Button, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Folder } from "lucide-react";
import { type Project, ProjectService } from "#proto/errand/project/v1/project_service";
import { useProjects } from "../pickers/use-projects.ts";
import { Empty } from "../shared/empty.tsx";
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

function AddProject({ onClose }: { onClose(): void }) {
  const add = useMutation(addProject, { onSuccess: onClose });
  const [name, setName] = useInputState("");
  const [path, setPath] = useInputState("");
  const [current, setCurrent] = useInputState(false);
  return (
    <FormDialog
      title="Add a project"
      action="Add"
      mutation={add}
      onSubmit={() => add.mutate({ name, path, current })}
      onClose={onClose}
    >
      <NameField required data-autofocus value={name} onChange={setName} />
      <TextInput
        label="Folder"
        description="Under Errand's project root. It is made if it is missing."
        placeholder={name}
        autoCapitalize="none"
        value={path}
        onChange={setPath}
      />
      <Checkbox label="Make it the current project" checked={current} onChange={setCurrent} />
    </FormDialog>
  );
}

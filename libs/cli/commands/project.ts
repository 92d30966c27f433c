import { resolve } from "node:path";
import type { Command } from "commander";
import { allPages } from "#api/all-pages";
import { assertDefined } from "#api/assert-defined";
import { tolerate } from "#api/refusal";
import { ProjectSchema } from "#proto/errand/project/v1/project_service";
import { action } from "../action.ts";
import { openClient } from "../open-client.ts";
import { table } from "../output.ts";
import { plainJson } from "../plain-json.ts";

export function addProjectCommands(program: Command): void {
  const project = program.command("project").description("the folders that tasks may work in");
  project
    .command("add <name> [folder]")
    .description("save a folder under the project root; by default, one with the project's name")
    .option("--current", "new tasks and conversations start with this project")
    .option("--no-current", "they no longer do")
    .action(action(add));
  project.command("list").description("list your projects").action(action(list));
  project
    .command("remove <name>")
    .description("forget a project and pause its tasks; the folder stays")
    .action(action(remove));
}

async function add(name: string, folder: string | undefined, { current }: { current?: boolean }) {
  // "./notes" means here, as it does in a shell. A bare "notes" is under the root.
  const path = folder && /^\.\.?(\/|$)/.test(folder) ? resolve(folder) : folder;
  const { projects } = openClient();
  // The API sets the mark of a project that is added again, so without a flag it is sent as it is.
  const found = await projects.getProject({ project: name }).catch(tolerate("PROJECT_NOT_FOUND"));
  const known = found?.project?.name === name ? found.project : undefined;
  const request = { name, path, current: current ?? known?.current };
  const project = assertDefined((await projects.addProject(request)).project);
  const heading = known?.current === project.current ? `${name} is already saved` : `Saved ${name}`;
  return {
    json: plainJson(ProjectSchema, project),
    text: `${heading}: ${project.workspacePath}${project.current ? " (current)" : ""}`,
  };
}

async function list() {
  const client = openClient();
  const projects = await allPages(
    (page) => client.projects.listProjects({ page }),
    ({ projects }) => projects,
  );
  return {
    json: { projects: projects.map((project) => plainJson(ProjectSchema, project)) },
    text: table(
      ["name", "folder"],
      projects.map(({ name, current, workspacePath }) => [
        current ? `${name} (current)` : name,
        workspacePath,
      ]),
      "No projects yet. Save one with `errand project add NAME`.",
    ),
  };
}

async function remove(name: string) {
  const { project, pausedTasks } = await openClient().projects.removeProject({ project: name });
  return {
    json: { ...plainJson(ProjectSchema, assertDefined(project)), pausedTasks },
    text: `Removed ${name}. Tasks paused: ${pausedTasks}. Its folder is still at ${project?.workspacePath}.`,
  };
}

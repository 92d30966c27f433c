import type { ServiceImpl } from "@connectrpc/connect";
import { raw } from "@mikro-orm/core";
import { refusal } from "#api/refusal";
import { ownerOf } from "#directory/directory";
import type { ProjectService } from "#proto/errand/project/v1/project_service";
import { findPage } from "#runtime/database/paging";
import { chunksOf } from "#runtime/files";
import { callerOf } from "#runtime/rpc/caller";
import type { Worker } from "../../worker.ts";
import { confine } from "../projects/confine.ts";
import { ProjectFolder } from "../projects/project-folder.ts";
import { findProject } from "../projects/projects.ts";
import { isAt } from "./place-file.ts";
import { SavedFileRow, toSavedFile } from "./saved-file-row.ts";

type FileCalls = Pick<ServiceImpl<typeof ProjectService>, "listFiles" | "downloadFile">;

/** Each run that meets a file records it. One row stands for them all: that of the last run to write it. */
const oncePerFile = () => ({
  [raw(
    (row) => `${row}.id = (
      select same.id from saved_file same
      where (same.sha256, same.tenant, same.principal, same.workspace_path, same.path) =
        (${row}.sha256, ${row}.tenant, ${row}.principal, ${row}.workspace_path, ${row}.path)
      order by same.already_there, same.created_at desc, same.id limit 1)`,
  )]: [],
});

export function createFileRpc({ db }: Worker): FileCalls {
  return {
    async listFiles({ runId, conversationId, page }, context) {
      const where = {
        ...ownerOf(callerOf(context)),
        ...(runId && { runId }),
        ...(conversationId && { conversationId }),
        ...(!runId && !conversationId && oncePerFile()),
      };
      const { rows, nextPageToken } = await findPage(db, SavedFileRow, where, page);
      return { files: rows.map(toSavedFile), nextPageToken };
    },

    async *downloadFile({ id }, context) {
      const owner = ownerOf(callerOf(context));
      const row = await db.findOne(SavedFileRow, { ...owner, id });
      if (!row) throw refusal("FILE_NOT_FOUND", "There is no such file.");
      // The folder of a project that was removed may be someone else's by now.
      const { workspacePath } = await findProject(db, owner, row.workspacePath);
      if (!(await isAt(await ProjectFolder.open(workspacePath), row.path, row))) {
        throw refusal(
          "FILE_NOT_FOUND",
          `${JSON.stringify(row.path)} has been moved, changed or deleted since it was saved.`,
        );
      }
      yield { part: { case: "file", value: toSavedFile(row) } };
      for await (const value of chunksOf(await confine(workspacePath, row.path)))
        yield { part: { case: "chunk", value } };
    },
  };
}

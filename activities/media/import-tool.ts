import { basename } from "node:path";
import { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import { maxMediaBytes, tags } from "../../schema/media.ts";
import { workspacePath } from "../../schema/workspace.ts";
import { viewerOf } from "../memory/tools.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { openFile } from "../workspace/files.ts";
import { workspaceOf } from "../workspace/workspace.ts";
import { importMedia } from "./gallery.ts";

async function fromWorkspace(backend: Backend, sessionId: string, path: string) {
  await using file = await openFile(await workspaceOf(backend, sessionId), path);
  if (file.size > maxMediaBytes) throw new Error(`${path} has ${file.size} bytes, and the limit is ${maxMediaBytes}.`);
  return [{ name: basename(path), data: await file.readFile() }];
}

const attached = ({ db: { sql } }: Backend, sessionId: string) => sql<{ name: string; data: Buffer }[]>`
  select coalesce(part ->> 'name', 'Attachment') as name, b.data
  from (select parts from messages where session_id = ${sessionId} and role = 'user'
    and exists (select from json_array_elements(parts) part where starts_with(part ->> 'mediaType', 'image/'))
    order by created_at desc limit 1) latest, json_array_elements(parts) part
  join blobs b on b.id = (part ->> 'blobId')::uuid where starts_with(b.media_type, 'image/')`;

export const importTool = defineBuiltIn({
  name: "import_media",
  description:
    "Adds an image or video from the workspace to the gallery, and gives its id. Without a path, adds the images that the user attached last.",
  input: z.object({ path: workspacePath.optional(), tags: tags.optional() }),
  risk: "write",
  idempotent: true,
  async execute(input, context, backend) {
    const { sessionId } = context;
    const holder = await viewerOf(context, backend);
    const files = await (input.path ? fromWorkspace(backend, sessionId, input.path) : attached(backend, sessionId));
    if (files.length === 0) throw new Error("No image is attached to this conversation. Give a path.");
    const added = await Array.fromAsync(files, (file) =>
      importMedia(backend.db.sql, holder, { ...file, tags: input.tags, sessionId }),
    );
    return added.map(({ id, name, kind }) => ({ id, name, kind }));
  },
});

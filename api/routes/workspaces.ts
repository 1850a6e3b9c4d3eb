import { addAbortListener } from "node:events";
import { rm } from "node:fs/promises";
import { z } from "zod";
import { syncAfterChange } from "../../activities/memory/memory-files.ts";
import { listFolder, openFile, removeFile, saveFile } from "../../activities/workspace/files.ts";
import { openWorkspace, storageOf } from "../../activities/workspace/workspace.ts";
import { deleteWorkspace, getWorkspace, listWorkspaces } from "../../infra/stores/workspaces.ts";
import { byId, page, pageQuery } from "../../schema/common.ts";
import { Refusal } from "../../schema/refusal.ts";
import { fileEntry, workspace, workspacePath } from "../../schema/workspace.ts";
import { readBody } from "../input.ts";
import { type Call, route } from "../route.ts";

type ById = Call<{ id: string }>;

const recordOf = ({ db, caller, params }: ById) => getWorkspace(db.sql, caller.userId, params.id);
const opened = async (call: ById) => openWorkspace(call, await recordOf(call));
const atPath = z.object({ path: workspacePath.default(".").describe("From the workspace's root.") });

export const workspaceRoutes = [
  route({
    method: "get",
    path: "/v1/workspaces",
    summary: "List the user's workspaces",
    query: pageQuery,
    returns: page(workspace),
    handle: ({ db, caller, query }) => listWorkspaces(db.sql, caller.userId, query),
  }),
  route({
    method: "get",
    path: "/v1/workspaces/{id}",
    summary: "Read a workspace",
    params: byId,
    returns: workspace,
    handle: recordOf,
  }),
  route({
    method: "delete",
    path: "/v1/workspaces/{id}",
    summary: "Delete a workspace that no session uses. A bound folder stays as it is",
    params: byId,
    status: 204,
    async handle(call) {
      await deleteWorkspace(call.db.sql, await recordOf(call));
      await rm(storageOf(call.home, call.params.id), { recursive: true, force: true });
    },
  }),
  route({
    method: "get",
    path: "/v1/workspaces/{id}/files",
    summary: "List a folder of a workspace",
    params: byId,
    query: pageQuery.extend(atPath.shape),
    returns: page(fileEntry),
    async handle(call) {
      const { path, cursor = 0, limit } = call.query;
      const { entries, total } = await listFolder(await opened(call), path, cursor, limit);
      return { items: entries, nextCursor: cursor + limit < total ? String(cursor + limit) : null };
    },
  }),
  route({
    method: "get",
    path: "/v1/workspaces/{id}/file",
    summary: "Download a file",
    params: byId,
    query: atPath,
    mediaType: "application/octet-stream",
    handle: async (call) => openFile(await opened(call), call.query.path),
    respond(file, { signal }) {
      addAbortListener(signal, () => void file.close());
      async function* chunks() {
        for (let read; (read = await file.read({ buffer: Buffer.alloc(65_536) })).bytesRead > 0;) {
          yield read.buffer.subarray(0, read.bytesRead);
        }
      }
      return new Response(ReadableStream.from(chunks()), {
        headers: { "content-type": "application/octet-stream", "x-content-type-options": "nosniff" },
      });
    },
  }),
  route({
    method: "put",
    path: "/v1/workspaces/{id}/file",
    summary: "Upload a file",
    upload: true,
    params: byId,
    query: atPath,
    returns: z.object({ path: z.string(), size: z.int(), created: z.boolean() }),
    async handle(call) {
      const { http, config, query } = call;
      const target = await opened(call);
      if (http.req.header("content-type")?.startsWith("multipart/form-data")) {
        throw new Refusal(400, "invalid_request", "Content-Type: Send the file's bytes as the body, not a form.");
      }
      const data = await readBody(http.env.incoming, config.current.limits.maxBodyBytes);
      const created = await saveFile(target, query.path, data);
      await syncAfterChange(call, await recordOf(call), query.path);
      return { path: query.path, size: data.length, created };
    },
  }),
  route({
    method: "delete",
    path: "/v1/workspaces/{id}/file",
    summary: "Delete a file",
    params: byId,
    query: atPath,
    status: 204,
    async handle(call) {
      await removeFile(await opened(call), call.query.path);
      await syncAfterChange(call, await recordOf(call), call.query.path);
    },
  }),
];

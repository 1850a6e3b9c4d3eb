import { randomUUID } from "node:crypto";
import { cleanText } from "../../schema/clean.ts";
import { type FilePart, type FileUpload, type NewFile, trueMediaType } from "../../schema/file.ts";
import type { Part } from "../../schema/message.ts";
import { found } from "../../schema/refusal.ts";
import type { Query, Sql } from "../postgres/connect.ts";
import type { Page } from "../../schema/common.ts";
import { type Filter, matching, paged, type Scope, visible } from "./scope.ts";

export interface Blob {
  id: string;
  sessionId: string;
  mediaType: string;
  data: Buffer;
}

export const insertBlob = (sql: Sql, blob: Blob): Query => sql`insert into blobs ${sql(blob)}`;

/** The parts that name the files, and the queries that store their bytes. */
export function storeFiles(sql: Sql, sessionId: string, files: readonly NewFile[] = []) {
  const parts = files.map((file): FilePart => ({
    type: "file",
    blobId: randomUUID(),
    mediaType: trueMediaType(file),
    name: file.name && cleanText(file.name),
    size: file.data.length,
  }));
  const inserts = parts.map(({ blobId: id, mediaType }, index) =>
    insertBlob(sql, { id, sessionId, mediaType, data: files[index]!.data }),
  );
  return { parts, inserts };
}

/** The same for a message, whose other parts keep their places. */
export function storeUploads(sql: Sql, sessionId: string, sent: readonly (Part | FileUpload)[]) {
  const { parts: files, inserts } = storeFiles(
    sql,
    sessionId,
    sent.filter((part) => "data" in part),
  );
  return { parts: sent.map((part) => ("data" in part ? files.shift()! : part)), inserts };
}

/** For ids that come from a session's own messages. */
export const readBlob = (sql: Sql, id: string): Query<Pick<Blob, "data">> =>
  sql`select data from blobs where id = ${id}`;

export async function getBlob(sql: Sql, scope: Scope, id: string): Promise<Blob> {
  const [blob] = await sql<Blob[]>`
    select id, session_id, media_type, data from blobs b where id = ${id} and ${visible(sql, scope, "b.session_id")}`;
  return found(blob, "blob", id);
}

export function listBlobs(sql: Sql, scope: Scope, query: Filter): Promise<Page<object>> {
  const rows = sql`
    select ordinal, id, media_type, replace(encode(data, 'base64'), e'\\n', '') as base64
    from blobs b where ${visible(sql, scope, "b.session_id")} ${matching(sql, query)}`;
  return paged(sql, rows, query);
}

/** Whether a provider refused the turn that brought this file. */
export const broughtRefusal = (sql: Sql, id: string): Query<{ refused: boolean }> => sql`
  select exists (
    select from blobs b join turns t using (session_id) join messages m on (m.session_id, m.turn_id) = (t.session_id, t.id)
    where b.id = ${id} and t.error ->> 'reason' in ('invalid_request', 'content_policy_blocked')
      and strpos(m.parts::text, b.id::text) > 0
  ) as refused`;

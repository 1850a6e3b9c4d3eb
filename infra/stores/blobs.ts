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

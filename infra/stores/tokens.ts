import { randomBytes } from "node:crypto";
import type { Grant } from "../../schema/token.ts";
import type { Sql } from "../postgres/connect.ts";
import { ensureUser, hashKey } from "./keys.ts";

const prefix = "pdt_";

export const isToken = (credential: string): boolean => credential.startsWith(prefix);

/** Each new token clears away a few that have expired, so the table needs no sweep. */
export async function createToken(sql: Sql, fields: Grant & { userId: string; keyId?: string; expiresAt: Date }) {
  const token = prefix + randomBytes(32).toString("base64url");
  await sql.batch([
    ensureUser(sql, fields.userId),
    sql`insert into access_tokens ${sql({ ...fields, keyId: fields.keyId ?? null, hash: hashKey(token) })}`,
    sql`delete from access_tokens where hash in (
      select hash from access_tokens where expires_at < now() limit 10 for update skip locked)`,
  ]);
  return token;
}

/** A token dies with the key that issued it. */
export async function findToken(sql: Sql, token: string): Promise<(Grant & { userId: string }) | undefined> {
  const [row] = await sql<(Grant & { userId: string })[]>`
    select t.user_id, agent, tool_data, approve from access_tokens t left join api_keys k on k.id = t.key_id
    where t.hash = ${hashKey(token)} and expires_at > now() and k.revoked_at is null`;
  return row;
}

export async function revokeTokens(sql: Sql, userId: string): Promise<void> {
  await sql`delete from access_tokens where user_id = ${userId}`;
}

/** Whether a person sent this file, or the agent put it in an answer. Any other blob is a tool's. */
export async function isInConversation(sql: Sql, blobId: string): Promise<boolean> {
  const rows = await sql`
    select from blobs b join messages m using (session_id)
    where b.id = ${blobId} and (m.role = 'assistant' or m.author is not null)
      and m.parts::jsonb @> jsonb_build_array(jsonb_build_object('type', 'file', 'blobId', b.id))
    limit 1`;
  return rows.length > 0;
}

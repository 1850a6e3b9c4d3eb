import { randomBytes } from "node:crypto";
import type { Sql } from "../postgres/connect.ts";
import { hashKey } from "./keys.ts";

const prefix = "pdsi_";
const newSecret = () => prefix + randomBytes(24).toString("base64url");

export const isSignIn = (bearer: string): boolean => bearer.startsWith(prefix);

/** A link that signs one browser in with the rights of `key`. The code is in the fragment, which no server is sent. */
export async function createSignInLink(sql: Sql, origin: string, key: string, userId: string | null) {
  const code = newSecret();
  const [, [row]] = await sql.batch([
    sql`delete from sign_ins where expires_at < now()`,
    sql<{ expiresAt: Date }[]>`
      insert into sign_ins (hash, key_hash, user_id, expires_at)
      values (${hashKey(code)}, ${hashKey(key)}, ${userId}, now() + interval '1 hour') returning expires_at`,
  ]);
  return { code, url: `${origin}/#code=${code}`, expiresAt: row!.expiresAt };
}

/** `holder` is set while the key behind it is a user's and has not been revoked. */
export async function findSignIn(sql: Sql, secret: string, redeemed: boolean) {
  const [row] = await sql<{ keyHash: Buffer; holder: { keyId: string; userId: string } | null }[]>`
    select key_hash, (
      select json_build_object('keyId', id, 'userId', user_id) from api_keys where hash = s.key_hash and revoked_at is null
    ) as holder
    from sign_ins s where hash = ${hashKey(secret)} and redeemed = ${redeemed}::boolean and expires_at > now()`;
  return row;
}

/** Of two requests with one code, only the first gets a token. */
export async function redeemCode(sql: Sql, code: string) {
  const token = newSecret();
  const [row] = await sql<{ expiresAt: Date }[]>`
    update sign_ins set hash = ${hashKey(token)}, redeemed = true, expires_at = now() + interval '30 days'
    where hash = ${hashKey(code)} and not redeemed returning expires_at`;
  return row && { token, ...row };
}

export async function endSignIn(sql: Sql, token: string): Promise<void> {
  await sql`delete from sign_ins where hash = ${hashKey(token)}`;
}

import { timingSafeEqual } from "node:crypto";
import type { HonoRequest } from "hono";
import type { Sql } from "../infra/postgres/connect.ts";
import { findKey, hashKey } from "../infra/stores/keys.ts";
import { findSignIn, isSignIn } from "../infra/stores/sign-ins.ts";
import { findToken, isToken } from "../infra/stores/tokens.ts";
import { userId as userIdSchema } from "../schema/common.ts";
import { describeIssues, Refusal } from "../schema/refusal.ts";
import type { Grant } from "../schema/token.ts";

/** Also a store's Scope: the admin sees one user at a time too, except on the admin routes. */
export interface Caller {
  userId: string;
  admin: boolean;
  /** Set for a user key. */
  keyId?: string;
  /** Set for a short-lived token. */
  token?: Grant & { withTasks?: boolean };
}

async function findHolder(sql: Sql, key: string): Promise<Omit<Caller, "admin">> {
  if (isToken(key)) {
    const found = await findToken(sql, key);
    if (!found) throw new Refusal(401, "unauthorized", "This token has expired, has been revoked or is unknown.");
    const { userId, ...token } = found;
    return { userId, token };
  }
  const found = await findKey(sql, key);
  if (!found) throw new Refusal(401, "unauthorized", "This API key is unknown or has been revoked.");
  return found;
}

export function createAuthenticator(sql: Sql, adminKey: string): (request: HonoRequest) => Promise<Caller> {
  const adminHash = hashKey(adminKey);
  return async (request) => {
    const key = /^Bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
    if (!key) throw new Refusal(401, "unauthorized", 'Send an API key in the header "Authorization: Bearer <key>".');
    const actingAs = request.header("x-perdure-user");
    const signIn = isSignIn(key) ? await findSignIn(sql, key, true) : undefined;
    if (timingSafeEqual(signIn?.keyHash ?? hashKey(key), adminHash)) {
      const parsed = userIdSchema.safeParse(actingAs ?? "default");
      if (parsed.success) return { userId: parsed.data, admin: true };
      throw new Refusal(400, "invalid_request", `X-Perdure-User: ${describeIssues(parsed.error.issues)}`);
    }
    const holder = signIn?.holder ?? (await findHolder(sql, key));
    if (actingAs !== undefined && actingAs !== holder.userId) {
      throw new Refusal(403, "forbidden", "X-Perdure-User: Only the admin key can act as another user.");
    }
    return { ...holder, admin: false };
  };
}

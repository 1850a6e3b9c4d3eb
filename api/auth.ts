import { timingSafeEqual } from "node:crypto";
import type { HonoRequest } from "hono";
import type { Sql } from "../infra/postgres/connect.ts";
import { hashKey, userOfKey } from "../infra/stores/keys.ts";
import { userId as userIdSchema } from "../schema/common.ts";
import { describeIssues, Refusal } from "../schema/refusal.ts";

/** Also a store's Scope: the admin sees one user at a time too, except on the admin routes. */
export interface Caller {
  userId: string;
  admin: boolean;
}

export function createAuthenticator(sql: Sql, adminKey: string): (request: HonoRequest) => Promise<Caller> {
  const adminHash = hashKey(adminKey);
  return async (request) => {
    const key = /^Bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
    if (!key) throw new Refusal(401, "unauthorized", 'Send an API key in the header "Authorization: Bearer <key>".');
    const actingAs = request.header("x-perdure-user");
    if (timingSafeEqual(hashKey(key), adminHash)) {
      const parsed = userIdSchema.safeParse(actingAs ?? "default");
      if (parsed.success) return { userId: parsed.data, admin: true };
      throw new Refusal(400, "invalid_request", `X-Perdure-User: ${describeIssues(parsed.error.issues)}`);
    }
    const userId = await userOfKey(sql, key);
    if (!userId) throw new Refusal(401, "unauthorized", "This API key is unknown or has been revoked.");
    if (actingAs !== undefined && actingAs !== userId) {
      throw new Refusal(403, "forbidden", "X-Perdure-User: Only the admin key can act as another user.");
    }
    return { userId, admin: false };
  };
}

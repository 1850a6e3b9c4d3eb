import { createHmac } from "node:crypto";
import { asUuid, sameSecret } from "../../infra/digests.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { approvalInternals, getApproval } from "../../infra/stores/approvals.ts";
import type { Approval } from "../../schema/approval.ts";
import { Refusal } from "../../schema/refusal.ts";

/**
 * The approval's id and a signature, in 43 characters, which fit a chat button's data. Each approval has a secret of
 * its own in the database, so every replica can check a token, and a token dies with its approval.
 */
export async function approvalToken(sql: Sql, id: string): Promise<string | undefined> {
  const row = await approvalInternals(sql, id);
  const signature = row && createHmac("sha256", row.secret).update(id).digest().subarray(0, 16);
  return signature && Buffer.concat([Buffer.from(id.replaceAll("-", ""), "hex"), signature]).toString("base64url");
}

export async function approvalOfToken(sql: Sql, token: string): Promise<Approval> {
  const id = asUuid(Buffer.from(token, "base64url").toString("hex", 0, 16));
  const expected = /^[\w-]{43}$/.test(token) && (await approvalToken(sql, id));
  if (!expected || !sameSecret(token, expected)) {
    throw new Refusal(401, "unauthorized", "This link is not valid.");
  }
  return getApproval(sql, "everyone", id);
}

// What people do to the ledger.
import type { Backend } from "../../infra/backend.ts";
import type { Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import { audit, getLearning, lockPlace } from "../../infra/stores/learnings.ts";
import { getRoom } from "../../infra/stores/rooms.ts";
import type { Learning } from "../../schema/learning.ts";
import { Refusal } from "../../schema/refusal.ts";
import { activate, reject } from "./decide.ts";
import { holdsSecret } from "./judge.ts";
import { publish } from "./publish.ts";
import { type Draft, enter, keyOf } from "./record.ts";

export function refuseSecret(field: string, text: string): void {
  if (!holdsSecret(text)) return;
  throw new Refusal(
    400,
    "holds_secret",
    `${field}: This seems to hold a password, key or card number, which is never stored.`,
  );
}

/** What a person states is active at once, even if it had been rejected. */
export const state = ({ db, config }: Backend, draft: Draft): Promise<Learning> =>
  transaction(db, async ({ sql }) => {
    const { userId, validTo } = draft;
    refuseSecret(draft.claim ? "object" : "text", draft.text);
    await Promise.all([ensureUser(sql, userId), lockPlace(sql, draft)]);
    const { id } = await enter(sql, config.current, draft);
    const [own] = await sql`select from learnings where id = ${id} and user_id = ${userId}`;
    if (!own) throw new Refusal(409, "already_stated", "Another member's item says the same.");
    if (validTo) await sql`update learnings set expires_at = ${validTo} where id = ${id}`;
    await activate(sql, id, { userId });
    return getLearning(sql, userId, id);
  });

const change = (db: Db, userId: string, id: string, work: (sql: Sql, item: Learning) => Promise<void>) =>
  transaction(db, async ({ sql }) => {
    await lockPlace(sql, await getLearning(sql, userId, id));
    const item = await getLearning(sql, userId, id);
    // A former member may still forget their items, and do nothing else to them.
    if (item.roomId) await getRoom(sql, { userId }, item.roomId);
    if (item.status === "superseded" || item.status === "expired") {
      throw new Refusal(409, item.status, `This item is ${item.status}, so it can only be forgotten.`);
    }
    await work(sql, item);
    return getLearning(sql, userId, id);
  });

export const review = (db: Db, userId: string, id: string, decision: "approve" | "reject", reason?: string) =>
  change(db, userId, id, (sql) => {
    refuseSecret("reason", reason ?? "");
    return (decision === "approve" ? activate : reject)(sql, id, { userId, reason });
  });

/** The item keeps its status. */
export const correct = (db: Db, userId: string, id: string, text: string) =>
  change(db, userId, id, async (sql, { claim }) => {
    if (claim) throw new Refusal(409, "is_a_claim", "A claim is corrected by a newer one: POST /v1/claims.");
    refuseSecret("text", text);
    await sql`
      update learnings set text = ${text}, key = ${keyOf(text)}, decided_by = ${userId}, updated_at = now() where id = ${id}`;
    await audit(sql, id, "corrected", { userId });
    await publish(sql, [id]);
  });

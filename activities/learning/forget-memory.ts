import type { Query } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { lockPlace, type Owner } from "../../infra/stores/learnings.ts";
import { id as uuid } from "../../schema/common.ts";
import { found } from "../../schema/refusal.ts";
import { restates } from "./forget-derived.ts";
import { forget } from "./forget.ts";

type Row = Owner & { text: string; sessionId: string | null; metadata: Record<string, unknown> };

/** Deletes a memory item. If an agent saved it, the turns of its telling and saving are forgotten too, with what they taught of it. */
export const forgetMemory = (db: Db, allowed: Query, id: string, askingTurn?: string): Promise<void> =>
  transaction(db, async (tx) => {
    const { sql } = tx;
    const [row] = await sql<Row[]>`
      select user_id, room_id, text, session_id, metadata from context_items
      where id = ${id} and source = 'memory' and (${allowed}) is true`;
    const { text, sessionId, metadata, ...owner } = found(row, "memory", id);
    await lockPlace(sql, owner);
    // Through the API, metadata can name anyone's turn.
    const given = [metadata.turnId, metadata.saidIn].flat().flatMap((each) => uuid.safeParse(each).data ?? []);
    const turns = await sql<{ id: string }[]>`
      select id from turns where id = any (${given}::uuid[]) and user_id = ${owner.userId}`;
    const turnIds = [...turns.map((turn) => turn.id), ...(askingTurn ? [askingTurn] : [])];
    const learned = await sql<{ id: string; text: string }[]>`
      select id, text from learnings where id in (select learning_id from evidence where turn_id = any (${turnIds}::uuid[]))`;
    const same = learned.filter((item) => restates(text, item.text)).map((item) => item.id);
    await forget(tx, owner, sql`id = any (${same}::uuid[])`, { turnIds, memory: { id, text, sessionId } });
  });

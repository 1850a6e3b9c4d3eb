import { type Db, transaction } from "../../../infra/postgres/db.ts";
import { findRepeat, type NewReply, type Reply } from "../../../infra/stores/replies.ts";
import type { ReplyRequest } from "./request.ts";
import { isLink } from "./transcript.ts";

export const hasLinks = ({ entries }: ReplyRequest): boolean =>
  entries.some((entry) => entry.role === "user" && entry.parts.some(isLink));

/** The transaction keeps findRepeat's lock until the reply has its row, so only one of a request's attempts acts. */
export const unlessRepeat = (outer: Db, row: NewReply, act: (db: Db) => Promise<Reply>): Promise<Reply> =>
  transaction(outer, async (db) => (await findRepeat(db.sql, row)) ?? act(db));

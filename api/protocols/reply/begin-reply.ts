import { randomUUID } from "node:crypto";
import { transaction } from "../../../infra/postgres/db.ts";
import { findRepeat, type Reply } from "../../../infra/stores/replies.ts";
import { checkChoices } from "../../check-choices.ts";
import type { Call } from "../../route.ts";
import { confineRequest } from "./confine.ts";
import type { ReplyRequest } from "./request.ts";
import { takeRequest } from "./take-request.ts";
import { digest, historyKeys, isLink, toExchanges } from "./transcript.ts";

/** The requests that this process is taking in, for a repeat that comes before its first attempt has a row. */
const arriving = new Map<string, Promise<unknown>>();

/**
 * Finds out what a request is, and does it: a retry gets its first attempt's reply, results and decisions carry their
 * turn on, and a user's message starts a turn where the client's history ends.
 */
export async function beginReply(call: Call, request: ReplyRequest): Promise<Reply> {
  const { userId } = call.caller;
  const { agent, model, chat = null, previousId, retry } = request;
  confineRequest(call.caller, request);
  checkChoices(call, { agent, model });
  const exchanges = toExchanges(request.entries);
  const keys = historyKeys([userId, agent, chat], exchanges);
  const row = {
    id: randomUUID(),
    userId,
    chat,
    request: digest([userId, agent, chat, request.nonce, call.body]),
    key: previousId ? null : (keys.at(-1) ?? null),
    attempt: retry === "unique" ? 0 : retry,
    echo: request.echo ?? null,
  };
  const take = (db = call.db) => takeRequest({ ...call, db }, request, row, exchanges, keys);
  const joinOrTake = async (db = call.db) => (await findRepeat(db.sql, row)) ?? take(db);
  async function takeOnce() {
    await arriving.get(row.request)?.catch(() => {});
    // The transaction keeps findRepeat's lock until the reply has its row. It must not wait for a download.
    return exchanges.some(({ input }) => input?.some(isLink)) ? joinOrTake() : transaction(call.db, joinOrTake);
  }
  const taking = retry === 0 ? take() : takeOnce();
  arriving.set(row.request, taking);
  return taking.finally(() => arriving.get(row.request) === taking && arriving.delete(row.request));
}

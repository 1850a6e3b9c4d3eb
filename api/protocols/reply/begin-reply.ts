import { randomUUID } from "node:crypto";
import * as replies from "../../../infra/stores/replies.ts";
import { Refusal } from "../../../schema/refusal.ts";
import { checkChoices } from "../../check-choices.ts";
import type { Call } from "../../route.ts";
import { asAnswers, carryOn, readSettlements } from "./carry-on.ts";
import { confineRequest } from "./confine.ts";
import { openTurn } from "./open-turn.ts";
import type { ReplyRequest } from "./request.ts";
import { answerText, digest, digestAnswer, type Exchange, historyKeys, toExchanges } from "./transcript.ts";

const invalid = ({ field }: ReplyRequest, message: string) =>
  new Refusal(400, "invalid_request", `${field}: ${message}`);

const carryOnNotice: Exchange = { input: [{ text: "[Carry on from the tool results above.]" }], answer: [] };

/** For a request without a new user message: the next reply of the turn that it belongs to, if there is one. */
async function rejoin(call: Call, request: ReplyRequest, row: replies.NewReply, { answer }: Exchange) {
  const { sql } = call.db;
  const { manner, chat, agent, previousId } = request;
  const callIds = answer.flatMap((entry) => (entry.role === "tool" ? [entry.callId] : []));
  const last = await (manner.replays
    ? replies.latestInChat(sql, row.userId, chat!, agent)
    : replies.replyAwaiting(sql, row.userId, callIds));
  if (!last || (previousId && last.id !== previousId)) return undefined;
  const open = await readSettlements(call, request, last.turnId);
  if (manner.replays) {
    if (!previousId && last.key !== row.key && !open.some((each) => each.answer)) return undefined;
  } else {
    const missing = open.find((each) => each.approval.kind === "client_tool" && !each.answer);
    if (missing) throw invalid(request, `The call "${missing.approval.callId}" has no result.`);
  }
  return carryOn(call, request, row, last, open);
}

/**
 * Finds out what a request is, and does it: a retry gets its first attempt's reply, results and decisions carry their
 * turn on, and a user's message starts a turn where the client's history ends.
 */
export async function beginReply(call: Call, request: ReplyRequest): Promise<replies.Reply> {
  const { sql } = call.db;
  const { userId, token } = call.caller;
  const { agent, model, chat = null, previousId, retry, manner } = request;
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
  const repeat = retry !== 0 && (await replies.findRepeat(sql, row));
  if (repeat) return repeat;

  const last = exchanges.at(-1);
  if (!last) throw invalid(request, "Expected a user message.");
  const earlier = exchanges.slice(0, -1);
  if (last.answer.length > 0) {
    const reply = await rejoin(call, request, row, last);
    if (reply) return reply;
    if (token || last.answer.at(-1)!.role !== "tool")
      throw invalid(request, "The last must be a user's, or a tool's result.");
    exchanges.push(carryOnNotice);
  }
  const input = exchanges.pop()!.input!;
  if (input.every((part) => "text" in part && !part.text.trim())) throw invalid(request, "The last must not be empty.");

  let base: replies.Base | undefined;
  if (previousId) base = await replies.claimReply(sql, userId, previousId);
  else if (earlier.length > 0) {
    base = await replies.claimLongestMatch(sql, userId, {
      keys: keys.slice(0, -1),
      saids: earlier.map((exchange) => digestAnswer(answerText(exchange))),
      tolerates: token ? "all" : chat ? "undelivered" : "none",
      openPlace: exchanges.length - 1,
    });
  }

  if (base?.superseded) {
    throw new Refusal(409, "already_answered", "previous_response_id: Its calls have their results. Name a later one.");
  }

  const open = base?.atHead && base.waitingFor ? await readSettlements(call, request, base.turnId) : [];
  const answers = !manner.replays && asAnswers(open, input);
  if (answers) return carryOn(call, request, row, base!, answers);
  const settled = new Set(open.map(({ approval }) => approval.callId));
  const unknown = exchanges.slice((base?.place ?? -1) + 1).map((exchange) => ({
    ...exchange,
    // A token cannot put words in the mouth of the agent or of a tool.
    answer: token ? [] : exchange.answer.filter((entry) => entry.role !== "tool" || !settled.has(entry.callId)),
  }));
  return openTurn(call, request, row, { base, open, unknown, input });
}

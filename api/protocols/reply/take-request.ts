// A request that is no repeat: it carries a turn on, or brings a message.
import { isTransaction } from "../../../infra/postgres/db.ts";
import * as replies from "../../../infra/stores/replies.ts";
import { Refusal } from "../../../schema/refusal.ts";
import type { Call } from "../../route.ts";
import { asAnswers, carryOn, readSettlements } from "./carry-on.ts";
import { openTurn } from "./open-turn.ts";
import type { ReplyRequest } from "./request.ts";
import { answerText, digestAnswer, type Exchange, type SentPart } from "./transcript.ts";

const invalid = ({ field }: ReplyRequest, message: string) =>
  new Refusal(400, "invalid_request", `${field}: ${message}`);

const isEmpty = (input: SentPart[]) => input.every((part) => "text" in part && !part.text.trim());

const carryOnNotice: SentPart[] = [{ text: "[Carry on from the tool results above.]" }];

/** For a request without a new user message: the next reply of the turn that it belongs to, if there is one. */
async function rejoin(call: Call, request: ReplyRequest, row: replies.NewReply, { answer }: Exchange) {
  const { sql } = call.db;
  const { manner, chat, agent, previousId } = request;
  const callIds = answer.flatMap((entry) => (entry.role === "tool" ? [entry.callId] : []));
  const last = await (manner.replays
    ? replies.latestInChat(sql, row.userId, chat!, agent)
    : replies.replyAwaiting(sql, row.userId, callIds));
  // Calls that the request itself holds were made after the reply that it names.
  const holdsCalls = !manner.replays && answer.some((entry) => entry.role === "assistant" && entry.calls.length > 0);
  if (!last || (previousId && last.id !== previousId && !holdsCalls)) return undefined;
  const open = await readSettlements(call, request, last.turnId);
  if (manner.replays) {
    if (!previousId && last.key !== row.key && !open.some((each) => each.answer)) return undefined;
  } else {
    const missing = open.find((each) => each.approval.kind === "client_tool" && !each.answer);
    if (missing) throw invalid(request, `The call "${missing.approval.callId}" has no result.`);
  }
  return carryOn(call, request, row, last, open);
}

/** The reply that a new message follows. `history` is what precedes the message, and `keys` name the client's part. */
async function claimBase(call: Call, { previousId, chat }: ReplyRequest, history: Exchange[], keys: string[]) {
  const { sql } = call.db;
  const { userId, token } = call.caller;
  if (previousId) return replies.claimReply(sql, userId, previousId);
  if (keys.length === 0) return undefined;
  return replies.claimLongestMatch(sql, userId, {
    keys,
    saids: keys.map((_, place) => digestAnswer(answerText(history[place]))),
    tolerates: token ? "all" : chat ? "undelivered" : "none",
    openPlace: history.length - 1,
  });
}

interface Message {
  base: replies.Base | undefined;
  history: Exchange[];
  input: SentPart[];
}

async function takeMessage(
  call: Call,
  request: ReplyRequest,
  row: replies.NewReply,
  { base, history, input }: Message,
) {
  if (base?.superseded) {
    throw new Refusal(409, "already_answered", "previous_response_id: Its calls have their results. Name a later one.");
  }
  const open = base?.atHead && base.waitingFor ? await readSettlements(call, request, base.turnId) : [];
  const answers = !request.manner.replays && asAnswers(open, input);
  if (answers) return carryOn(call, request, row, base!, answers);
  const settled = new Set(open.map(({ approval }) => approval.callId));
  const unknown = history.slice((base?.place ?? -1) + 1).map(({ answer, ...exchange }) => ({
    ...exchange,
    // A token cannot put words in the mouth of the agent or of a tool.
    answer: call.caller.token ? [] : answer.filter((entry) => entry.role !== "tool" || !settled.has(entry.callId)),
  }));
  return openTurn(call, request, row, { base, open, unknown, input });
}

/**
 * A conversation's first words are nearly always new, so they are admitted in one round trip that checks this.
 * Gives nothing for any other request, or if it was refused.
 */
export async function takeAsNew(call: Call, request: ReplyRequest, row: replies.NewReply, exchanges: Exchange[]) {
  const { input, answer } = exchanges[0] ?? {};
  if (exchanges.length > 1 || request.previousId || answer?.length || isTransaction(call.db.sql)) return undefined;
  if (!input?.every((part) => "text" in part) || isEmpty(input)) return undefined;
  const plan = { base: undefined, open: [], unknown: [], input, assumesNew: true };
  return openTurn(call, request, row, plan).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
}

export async function takeRequest(
  call: Call,
  request: ReplyRequest,
  row: replies.NewReply,
  exchanges: Exchange[],
  keys: string[],
) {
  const last = exchanges.at(-1);
  if (!last) throw invalid(request, "Expected a user message.");
  const isMessage = last.answer.length === 0;
  if (!isMessage) {
    const reply = await rejoin(call, request, row, last);
    if (reply) return reply;
    if (call.caller.token || last.answer.at(-1)!.role !== "tool") {
      throw invalid(request, "The last must be a user's, or a tool's result.");
    }
  }
  const [history, input] = isMessage ? [exchanges.slice(0, -1), last.input!] : [exchanges, carryOnNotice];
  if (isEmpty(input)) throw invalid(request, "The last must not be empty.");
  const base = await claimBase(call, request, history, keys.slice(0, -1));
  return takeMessage(call, request, row, { base, history, input }).catch(async (error) => {
    // In an Idempotency-Key's transaction this may fail, and the rollback releases it.
    if (base?.atHead && error instanceof Refusal) await replies.releaseClaim(call.db.sql, base.id).catch(() => {});
    throw error;
  });
}

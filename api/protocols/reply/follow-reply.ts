import { asksChange, recordDelivery, type Reply } from "../../../infra/stores/replies.ts";
import { eventRange } from "../../../infra/stores/sessions.ts";
import type { SessionEvent } from "../../../schema/event.ts";
import type { EndStatus, TurnError } from "../../../schema/turn.ts";
import { followWhileVisible } from "../../follow-while-visible.ts";
import type { Call } from "../../route.ts";
import type { Manner } from "./request.ts";
import { digestAnswer } from "./transcript.ts";

export type Ask = Extract<SessionEvent, { type: "approval.requested" }>;

export interface Ending {
  type: "reply.ended";
  /** `paused`: the turn waits for the client. `cut`: the turn goes on, and this request can follow it no further. */
  status: EndStatus | "paused" | "cut";
  error: TurnError | null;
  /** What the turn waits for, when paused. */
  asks: Ask[];
  /** Summed over the steps that were read. */
  usage: { input: number; output: number; cached: number; reasoning: number };
}

export type ReplyEvent = SessionEvent | Ending;

export interface Reading extends Manner {
  /** Puts an event in the terms that the protocol has. */
  rewrite?: (event: SessionEvent) => SessionEvent[];
  /** The text of this turn that earlier replies gave the client. */
  before?: string;
  /** Reads only what has happened so far. */
  snapshot?: boolean;
  /** Whether to record what the client was sent. */
  delivers?: boolean;
}

export const cutMessage = "The server can no longer follow this answer here. The turn itself goes on.";

const isSettledBy = ({ settles }: Manner, { kind, approver }: Ask): boolean =>
  approver === "user" && settles.includes(kind);

/** A reply's events, in batches. The last batch is its one `reply.ended`. */
export async function* followReply(call: Call, reply: Reply, reading: Reading): AsyncGenerator<ReplyEvent[]> {
  const { sql } = call.db;
  const { rewrite = (event) => [event], delivers = true } = reading;
  const asks = new Map<string, Ask>();
  const usage = { input: 0, output: 0, cached: 0, reasoning: 0 };
  let text = reading.before ?? "";
  let seen = reply.afterEvent;
  let status: Ending["status"] | undefined;
  let error: TurnError | null = null;
  const present = reading.snapshot ? (await eventRange(sql, call.caller, reply.sessionId)).newest : Infinity;
  // In an outage, the reader is woken again.
  const isAtRest = () =>
    asksChange(sql, reply, seen, reading.settles).then(
      (rows) => rows.length === 0,
      () => false,
    );

  function take(event: SessionEvent): SessionEvent[] {
    if (event.type === "approval.requested" && isSettledBy(reading, event)) asks.set(event.approvalId, event);
    else if (event.type === "approval.resolved" && asks.has(event.approvalId)) {
      // What follows is the next reply's.
      if (!reading.replays) return ((status = "paused"), []);
      asks.delete(event.approvalId);
    } else if (event.type === "step.finished" && event.usage) {
      usage.input += event.usage.inputTokens;
      usage.output += event.usage.outputTokens;
      usage.cached += event.usage.cacheReadTokens ?? 0;
      usage.reasoning += event.usage.reasoningTokens ?? 0;
    } else if (event.type === "turn.ended") ({ status, error } = event);
    return rewrite(event);
  }

  for await (const logged of followWhileVisible(call, reply.sessionId, reply.afterEvent)) {
    const events = logged.flatMap(({ event }) => (!status && event.turnId === reply.turnId ? take(event) : []));
    for (const event of events) if (event.type === "text.delta") text += event.text;
    seen = logged.at(-1)?.sequence ?? seen;
    yield events;
    // A step's requests commit together, but a batch may end among them.
    if (!status && asks.size > 0 && (await isAtRest())) status = "paused";
    if (status || seen >= present) break;
  }
  if (status && delivers && !call.signal.aborted) {
    // Without the record, the next request is taken for a branch. That is no reason to withhold the answer's end.
    await recordDelivery(sql, reply.id, digestAnswer(text), status !== "paused").catch(() => {});
  }
  yield [{ type: "reply.ended", status: status ?? "cut", error, asks: [...asks.values()], usage }];
}

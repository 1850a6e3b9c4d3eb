// What travels through Temporal: ids and small codes, never content. Workflows import this file, so it loads no zod.
import type { EndStatus, WaitingFor } from "./turn.ts";

export const turnWorkflowId = (turnId: string): string => `turn/${turnId}`;

export interface TurnRef {
  sessionId: string;
  turnId: string;
}

export interface TurnInput extends TurnRef {
  /** The model that the next step is expected to use, for its summary in Temporal UI. */
  model: string;
  /** Set by continue-as-new. */
  step?: number;
  operatorMessages?: number;
}

/** The API sends ids, which only wake the workflow. An operator may send text instead. */
export type SignalPayload = string | { text?: string; messageId?: string; approvalId?: string } | undefined;
export const messageSignals = ["steer", "queue", "interrupt"] as const;
export type TurnSignal = (typeof messageSignals)[number] | "cancel" | "approval" | "wake";

export interface Wait {
  waitingFor: WaitingFor;
  /** Epoch milliseconds. */
  until: number;
}

export interface CallRef {
  callId: string;
  name: string;
  /** Reads run side by side, and the rest in order. */
  read: boolean;
  /** The tool's recent calls were quick enough for a local activity. */
  quick: boolean;
}

export type Ended = { kind: "ended"; status: EndStatus; reason?: string };

/** This attempt's claim was overtaken. The next attempt finds out by what. */
export type Superseded = { kind: "superseded" };

export interface ModelFailure {
  kind: "failed";
  reason: string;
  retryable: boolean;
  retryAfterMs?: number;
  maxAttempts: number;
  baseDelayMs: number;
}

export type StepFinished = { kind: "finished"; model?: string; calls: CallRef[]; wait?: Wait };
export type StepOutcome = StepFinished | ModelFailure | Ended | Superseded;

export type Proceed = { kind: "proceed" };
export type Waiting = { kind: "waiting"; wait: Wait };
export type CallOutcome = Proceed | Waiting | Ended | Superseded;

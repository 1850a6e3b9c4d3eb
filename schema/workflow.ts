// What travels through Temporal: ids and small codes, never content. Workflows import this file, so it loads no zod.
import type { BatchRef } from "./batch-workflow.ts";
import type { FailureReason } from "./failure.ts";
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
  stalledSince?: number;
}

export interface StepRef extends TurnRef {
  step: number;
  /** The model that the workflow expects. The activity knows better, from the config and the cooldowns. */
  model: string;
  /** Models that have failed at this step, and are not to be called now. */
  avoid?: string[];
  /** Models whose window the whole history has overflowed. */
  shorten?: string[];
  /** The mixture's members have been asked, whatever came of it. */
  drafted?: boolean;
}

export interface DraftRef extends TurnRef {
  /** Its place in the mixture. */
  member: number;
  model: string;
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

/** The batches that the turn has made, and is to start as its children. */
export type Spawned = { batches?: BatchRef[] };

export type Ended = { kind: "ended"; status: EndStatus; reason?: string } & Spawned;

/** This attempt's claim was overtaken. The next attempt finds out by what. */
export type Superseded = { kind: "superseded" };

export interface Candidate {
  model: string;
  cooling?: { ms: number; reason: FailureReason };
}

export interface ModelFailure {
  kind: "failed";
  /** Absent when no model was free to be called. */
  failure?: { model: string; reason: FailureReason; futile: boolean; amendable?: boolean };
  /** Best first. */
  candidates: Candidate[];
  limits: { attempts: number; retryDelayMs: number; maxWaitMs?: number };
}

export interface ModelWait extends Wait {
  waitingFor: "quota" | "retry";
  model: string;
}

export type StepFinished = { kind: "finished"; model?: string; calls: CallRef[]; wait?: Wait };
export type NeedsDrafts = { kind: "needs_drafts"; members: Pick<DraftRef, "member" | "model">[] };
export type StepOutcome = StepFinished | NeedsDrafts | ModelFailure | Ended | Superseded;

export type Proceed = { kind: "proceed" } & Spawned;
export type Waiting = { kind: "waiting"; wait: Wait };
export type CallOutcome = Proceed | Waiting | Ended | Superseded;

// What a batch sends through Temporal. Workflows import this file, so it loads no zod.
import type { BatchKind } from "./batch.ts";
import { startOptions } from "./start-options.ts";
import type { TurnInput } from "./workflow.ts";

export interface BatchRef {
  batchId: string;
  round: number;
  kind: BatchKind;
  sessionId: string;
  userId: string;
}

export interface BatchInput extends BatchRef {
  /** Set by continue-as-new: the turns that earlier runs started, and that may still run. */
  running?: string[];
}

export interface TaskStart extends TurnInput {
  /** The task's place in its batch, from 1. */
  number: number;
  attempt: number;
  agent: string;
}

export interface BatchMove {
  ended: boolean;
  /** The turns of the tasks that run. */
  running: string[];
  /** Those of them that the workflow did not know of. */
  start: TaskStart[];
  /** Milliseconds until the nearest deadline. */
  deadlineInMs: number | null;
}

export const batchWorkflowType = ({ kind }: Pick<BatchRef, "kind">) => (kind === "subagents" ? "batch" : "specialist");

export const batchWorkflowId = (batch: Pick<BatchRef, "batchId" | "round" | "kind">): string =>
  `${batchWorkflowType(batch)}/${batch.batchId}${batch.round > 1 ? `/${batch.round}` : ""}`;

/** For a batch's workflow or, with `task`, for one of its turns. */
export function delegatedOptions(batch: BatchRef, task?: TaskStart) {
  const keywords = { session: (task ?? batch).sessionId, user: batch.userId, ...(task && { agent: task.agent }) };
  return { ...startOptions(batchWorkflowType(batch), keywords), workflowIdReusePolicy: "REJECT_DUPLICATE" } as const;
}

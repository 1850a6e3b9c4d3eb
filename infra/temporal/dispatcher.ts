import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from "@temporalio/client";
import { startOptions } from "../../schema/start-options.ts";
import {
  type SignalPayload,
  type TurnInput,
  type TurnRef,
  type TurnSignal,
  turnWorkflowId,
} from "../../schema/workflow.ts";
import { callDeadlineMs } from "../../temporal.config.ts";
import { log } from "../log.ts";
import { type BatchDispatcher, batchDispatcher } from "./batch-dispatcher.ts";

export interface TurnStart extends TurnRef {
  userId: string;
  agent: string;
  model: string | null;
  sessionModel: string | null;
}

/** Tells Temporal what Postgres has committed. No method throws: the reconciler repeats what did not arrive. */
export interface Dispatcher extends BatchDispatcher {
  start(turn: TurnStart): Promise<boolean>;
  signal(turnId: string, signal: TurnSignal, payload?: SignalPayload): Promise<boolean>;
}

/** Replaced by the worker's own connection once that is up, which lets a turn start without a task queue. */
export interface TemporalLink {
  client: Client;
  eager: boolean;
  /** Lets the worker begin the first step without waiting for its activity. */
  onStarting?: (turn: TurnInput, starting: Promise<unknown>) => void;
}

export const withDeadline = <T>({ client }: TemporalLink, call: (client: Client) => Promise<T>): Promise<T> =>
  client.connection.withDeadline(Date.now() + callDeadlineMs, () => call(client));

export function createDispatcher(
  link: TemporalLink,
  taskQueue: string,
  expectedModel: (turn: TurnStart) => string,
): Dispatcher {
  let tookLastStart = true;
  const attempt = (
    turnId: string,
    harmless: new (...args: never) => Error,
    call: (client: Client) => Promise<unknown>,
  ) =>
    withDeadline(link, call).then(
      () => true,
      (error) => {
        if (error instanceof harmless) return true;
        log.warn(
          { turnId, err: (error as Error).cause ?? error },
          "Temporal did not answer; the reconciler will retry",
        );
        return false;
      },
    );

  return {
    ...batchDispatcher(attempt, taskQueue),
    start(turn) {
      const { turnId, sessionId, userId, agent } = turn;
      const input = { sessionId, turnId, model: expectedModel(turn) } satisfies TurnInput;
      const starting = attempt(turnId, WorkflowExecutionAlreadyStartedError, (client) =>
        client.workflow.start("turn", {
          ...startOptions("chat", { session: sessionId, user: userId, agent }),
          workflowId: turnWorkflowId(turnId),
          workflowIdReusePolicy: "REJECT_DUPLICATE",
          taskQueue,
          requestEagerStart: link.eager,
          args: [input],
        }),
      ).then((taken) => (tookLastStart = taken));
      // While Temporal is down a turn waits for it, so that it has a workflow.
      if (tookLastStart) link.onStarting?.(input, starting);
      return starting;
    },
    // A workflow that starts later reads the rows first, and one that has closed needs no waking.
    signal: (turnId, signal, payload) =>
      attempt(turnId, WorkflowNotFoundError, (client) =>
        client.workflow.getHandle(turnWorkflowId(turnId)).signal(signal, ...(payload ? [payload] : [])),
      ),
  };
}

import {
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  getExternalWorkflowHandle,
  proxyLocalActivities,
  setHandler,
  sleep,
  startChild,
  workflowInfo,
} from "@temporalio/workflow";
import type { Activities } from "../../activities/index.ts";
import { type BatchInput, delegatedOptions, type TaskStart } from "../../schema/batch-workflow.ts";
import { turnWorkflowId } from "../../schema/workflow.ts";
import { bookkeepingOptions, maxHistoryLength } from "../../temporal.config.ts";
import { bookkeeping } from "../activities.ts";
import { isAlreadyStarted, reportSignal } from "./links.ts";

const { advanceBatch } = proxyLocalActivities<Activities>(bookkeepingOptions);

/** Runs a batch's tasks as child turns. The rows say what is ready, and this asks them whenever something has ended. */
export async function batch({ running = [], ...ref }: BatchInput): Promise<void> {
  const closed: string[] = [];
  let woken = false;
  let cancelled = false;
  let alarmAt = Infinity;
  const wake = () => void (woken = true);
  const cancel = () => void (woken = cancelled = true);
  setHandler(defineSignal("wake"), wake);
  setHandler(defineSignal("cancel"), cancel);
  setHandler(defineQuery("status"), () => ({ ...ref, running }));
  CancellationScope.current().cancelRequested.catch(cancel);

  /** For a turn that is not this run's child, and whose end Temporal will therefore not report. */
  const askToReport = (turnId: string) =>
    getExternalWorkflowHandle(turnWorkflowId(turnId)).signal(reportSignal, workflowInfo().workflowId).catch(wake);

  async function runTask(task: TaskStart): Promise<void> {
    const { sessionId, turnId, model } = task;
    try {
      const child = await startChild("turn", {
        ...delegatedOptions(ref, task),
        workflowId: turnWorkflowId(turnId),
        args: [{ sessionId, turnId, model }],
        parentClosePolicy: "ABANDON",
        staticSummary: `task ${task.number}: ${task.agent}, attempt ${task.attempt}`,
      });
      starting.delete(turnId);
      await child.result();
    } catch (error) {
      starting.delete(turnId);
      if (isAlreadyStarted(error)) return askToReport(turnId);
    }
    closed.push(turnId);
    wake();
  }
  const starting = new Set<string>();

  function setAlarm(ms: number): void {
    if (Date.now() + ms >= alarmAt - 100) return;
    alarmAt = Date.now() + ms;
    void sleep(Math.max(ms, 50), { summary: "deadline" }).then(() => ((alarmAt = Infinity), wake()));
  }

  const ended = await CancellationScope.nonCancellable(async () => {
    await Promise.all(running.map(askToReport));
    for (;;) {
      woken = false;
      if (cancelled) await bookkeeping.cancelBatch(ref);
      const move = await advanceBatch({ ...ref, known: running, closed: closed.splice(0) });
      if (move.ended) return true;
      running = move.running;
      for (const task of move.start) {
        starting.add(task.turnId);
        void runTask(task);
      }
      if (move.deadlineInMs !== null) setAlarm(move.deadlineInMs);
      await condition(() => woken);
      // Each running task costs the next run a few events, which must not use up its history.
      if (workflowInfo().historyLength > maxHistoryLength + 10 * running.length) {
        await condition(() => starting.size === 0);
        if (!cancelled) return false;
      }
    }
  });
  if (!ended) await continueAsNew<typeof batch>({ ...ref, running });
}

/** A batch of one task, under the name that operators look for. */
export const specialist = (input: BatchInput): Promise<void> => batch(input);

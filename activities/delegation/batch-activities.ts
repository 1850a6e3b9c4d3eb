import { changeSession } from "../../infra/postgres/db.ts";
import { batchRefColumns, cancelBatch, wakeStopped, wakeTree } from "../../infra/stores/batch-control.ts";
import type { BatchMove, BatchRef, TaskStart } from "../../schema/batch-workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { chooseModel, type TurnChoices } from "../routing/models.ts";

interface RunningTask extends Omit<TaskStart, "model">, TurnChoices {
  deadlineInMs: number | null;
}

export interface Move extends BatchRef {
  /** The turns that the workflow has started, and those whose workflows it has seen close. */
  known: string[];
  closed: string[];
}

/** Each is safe to run twice. */
export const batchActivities = ({ db, config }: Dependencies) => ({
  async advanceBatch({ batchId, round, sessionId, userId, known, closed }: Move): Promise<BatchMove> {
    const { sql } = db;
    const { batchConcurrency, userTaskConcurrency } = config.current.limits;
    const [, [advanced], open, tasks, others] = await changeSession(db, { sessionId, movesTurns: true }, [
      // The user's slots are shared between sessions.
      sql`select pg_advisory_xact_lock(hashtext('perdure.tasks'), hashtext(${userId}))`,
      sql<{ stopped: boolean }[]>`select advance_batch(${batchId}, ${round}, ${closed}::uuid[], ${batchConcurrency},
        ${userTaskConcurrency}) as stopped`,
      sql`select from batches where id = ${batchId} and round = ${round} and ended_at is null`,
      sql<RunningTask[]>`
        select session_id, turn_id, number, attempt, agent, model,
          (select model from sessions where id = t.session_id) as session_model,
          case status when 'running' then ceil(extract(epoch from deadline - now()) * 1000)::bigint end as deadline_in_ms
        from tasks t where user_id = ${userId} and batch_id = ${batchId} and status in ('running', 'settling')
        order by number`,
      sql<BatchRef[]>`
        select ${batchRefColumns(sql)} from wake_batches(${userId}, ${sessionId}, ${batchId}, ${userTaskConcurrency})`,
    ]);
    wakeTree(db, [[], others]);
    if (advanced!.stopped) wakeStopped(db, sessionId);
    const deadlines = tasks.flatMap(({ deadlineInMs }) => deadlineInMs ?? []);
    return {
      ended: open.length === 0,
      running: tasks.map(({ turnId }) => turnId),
      start: tasks
        .filter(({ turnId }) => !known.includes(turnId))
        .map(({ sessionModel, deadlineInMs: _, ...task }) => ({
          ...task,
          model: chooseModel(config.current, { ...task, sessionModel }),
        })),
      deadlineInMs: deadlines.length > 0 ? Math.min(...deadlines) : null,
    };
  },

  cancelBatch: (batch: BatchRef) => cancelBatch(db, batch),
});

import type { Backend } from "../../infra/backend.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { createBatch } from "../../infra/stores/batch-control.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import type { BatchKind, NewTask } from "../../schema/batch.ts";
import type { Config, ToolContext } from "../../schema/config.ts";
import { checkAgent, requireModel } from "../routing/check-names.ts";

/** Refuses an agent or a model that the config lacks. */
export function checkTasks(config: Config, tasks: readonly NewTask[]): void {
  for (const [index, { key, agent, model }] of tasks.entries()) {
    checkAgent(config, `tasks.${index}.agent (task "${key}")`, agent);
    if (model) requireModel(config, `tasks.${index}.model (task "${key}")`, model);
  }
}

/** Makes a tool call's batch, once, and gives what the model is told. */
export async function spawn({ db, config }: Backend, context: ToolContext, kind: BatchKind, tasks: NewTask[]) {
  const { sessionId, userId, turnId, idempotencyKey: cause } = context;
  checkTasks(config.current, tasks);
  const batch = { sessionId, userId, turnId, cause, kind, tasks };
  const id = await patiently(() => createBatch(db, config.current.limits, batch), context.signal);
  return `Started as the batch ${id}. A message will bring you the results when it has ended. Do not wait or poll: finish your turn.`;
}

/** Runs a skill as a task. Inside a task, which cannot spawn, it gives the skill's text like any other skill's. */
export async function forkSkill(backend: Backend, context: ToolContext, task: Omit<NewTask, "dependsOn">) {
  const [state] = await turnState(backend.db.sql, context);
  return state?.task ? task.prompt : spawn(backend, context, "subagents", [{ ...task, dependsOn: [] }]);
}

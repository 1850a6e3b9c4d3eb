import { changeSession } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { runWithTurn } from "../../infra/stores/automations.ts";
import { insertBatch } from "../../infra/stores/batch-control.ts";
import { dropRequest } from "../../infra/stores/model-requests.ts";
import { publicSession } from "../../infra/stores/public-sessions.ts";
import { completeUnlessSteered, fenceStep } from "../../infra/stores/steps.ts";
import { failTurn } from "../../infra/stores/turn-control.ts";
import { partsOf, textOf } from "../../schema/message.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Dependencies } from "../dependencies.ts";
import type { OpenStep } from "../turn/begin-step.ts";
import { specialistsOf } from "./equip-turn.ts";
import { mentioned } from "./mentions.ts";

/**
 * Starts the specialists that are mentioned in the input that the step has taken up. Says whether that has finished
 * the step, as it does when all of a turn's input is meant for specialists alone.
 */
export async function handOver({ db, config }: Dependencies, { attempt, state, history }: OpenStep, requestId: string) {
  const specialists = specialistsOf(config.current, state);
  if (specialists.length === 0) return false;
  const { sql } = db;
  const { sessionId, turnId, userId } = state;
  const input = history
    .slice(history.findLastIndex((message) => message.role !== "user" || message.turnId !== turnId) + 1)
    .map(({ id, author, parts }) => {
      const prompt = textOf(parts, "\n");
      // Only people mention: a message without an author holds what a model wrote.
      const agents = author ? mentioned(prompt, [...specialists, state.agent]) : [];
      return { messageId: id, prompt, files: partsOf(parts, "file"), agents };
    });
  if (input.every(({ agents }) => agents.every((agent) => agent === state.agent))) return false;
  // The public may talk to one agent, and no other.
  if (!state.specialists && (await patiently(() => publicSession(sql, sessionId))).length > 0) return false;

  // A run's turn opens with a briefing, which asks for nothing itself and is for whoever answers.
  const isRun = attempt.step === 1 && (await patiently(() => runWithTurn(sql, turnId))).length > 0;
  const briefing = input.splice(0, isRun ? 1 : 0).map(({ prompt }) => prompt);
  const tasks = input.flatMap(({ agents, prompt, ...message }) =>
    agents
      .filter((agent) => agent !== state.agent)
      .map((agent) => ({ ...message, prompt: [...briefing, prompt].join("\n\n"), key: agent, agent, dependsOn: [] })),
  );

  const done = attempt.step === 1 && input.every(({ agents }) => agents.length > 0 && !agents.includes(state.agent));
  const batches = () =>
    tasks.map((task) => {
      const batch = { sessionId, turnId, userId, cause: `${task.messageId}/${task.agent}`, tasks: [task] };
      return insertBatch(sql, config.current.limits, { ...batch, kind: "mention" });
    });
  const ending = () => [
    sql`select finish_step(${sessionId}, ${turnId}, ${attempt.step}, '', null, null, null)`,
    completeUnlessSteered(sql, attempt),
    dropRequest(sql, requestId),
  ];
  try {
    await patiently(() =>
      changeSession(db, { sessionId, movesTurns: done }, [
        fenceStep(sql, attempt),
        ...batches(),
        ...(done ? ending() : []),
      ]),
    );
    return done;
  } catch (error) {
    await dropRequest(sql, requestId);
    if (!(error instanceof Refusal)) throw error;
    await failTurn(db, attempt, { reason: error.code, message: error.message });
    return true;
  }
}

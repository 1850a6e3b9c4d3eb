import { log } from "../../infra/log.ts";
import type { Query } from "../../infra/postgres/connect.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { auditCall } from "../../infra/stores/audit.ts";
import { type CallResult, claimCall, fenceCall, journalledCall } from "../../infra/stores/tool-calls.ts";
import { changeTurn, turnState } from "../../infra/stores/turn-state.ts";
import type { CallOutcome, TurnRef } from "../../schema/workflow.ts";
import { checkpointCutOff } from "../checkpoints/checkpointed.ts";
import type { Dependencies } from "../dependencies.ts";
import type { Attempt } from "../long-running.ts";
import { higherRisk } from "../permissions/check-permission.ts";
import { clearCall } from "../permissions/clear-call.ts";
import { turnTools } from "../profiles/equip.ts";
import { findAgent } from "../routing/models.ts";
import { outcomeOf } from "../turn/outcome.ts";
import { watchTurn } from "../turn/watch-turn.ts";
import { execute } from "./execute.ts";
import { hindranceOf, journalHindrance, noSuchTool } from "./plan-calls.ts";
import { storeResult } from "./store-result.ts";

/** Even a call that is safe to repeat is given up once it has taken this many workers with it. */
const maxRuns = 5;

const withEdit = (result: CallResult, input: object): CallResult => ({
  ...result,
  output: `${result.output}\n[Whoever approved this call changed its input to ${JSON.stringify(input)}]`,
});

/** Brings one journalled call to its result, or to the approval that it waits for. */
export async function runTool(
  deps: Dependencies,
  ref: TurnRef & { callId: string },
  { claim }: Attempt,
): Promise<CallOutcome> {
  const { db } = deps;
  const { sql } = db;
  const { sessionId, turnId, callId } = ref;
  using watch = watchTurn(db, ref);

  const [[state], [call]] = await patiently(() =>
    sql.batch([turnState(sql, ref), journalledCall(sql, sessionId, callId)]),
  );
  const outcome = outcomeOf(state);
  if (!state || !call || outcome.kind !== "proceed" || !["pending", "running"].includes(call.status)) return outcome;

  const commit = async (queries: () => Query[], movesTurns = false) =>
    outcomeOf(await patiently(() => changeTurn(db, ref, queries(), { movesTurns })));

  const config = deps.config.current;
  const tool = turnTools(config, state, deps.tools(config, findAgent(config, state.agent) ?? { tools: [] })).get(
    call.name,
  );
  const signal = watch.abortWhen(({ cancelling }) => cancelling);
  const cleared = tool && (await clearCall(deps, state, tool, call, signal));
  const hindrance = cleared ? hindranceOf(tool, cleared) : noSuchTool(call.name);
  if (hindrance && call.status === "pending") {
    return commit(() => [
      fenceCall(sql, callId, 0),
      ...journalHindrance(sql, callId, hindrance, config.limits.approvalTimeout),
    ]);
  }

  // The config may have changed since the call was journalled. The stricter of the two applies.
  const safeToRepeat = tool && (higherRisk(call.risk, tool.risk) === "read" || (call.idempotent && tool.idempotent));
  const repeatable = !hindrance && call.runs < maxRuns && Boolean(safeToRepeat);
  if (call.status === "running" && !repeatable) await checkpointCutOff(deps, { sessionId, callId });
  // An approval is in the audit log already.
  const grounds = cleared?.decision === "allow" && !cleared.approved ? cleared : undefined;
  const [, [claimed]] = await patiently(() =>
    changeSession(db, { sessionId }, [
      grounds ? auditCall(sql, callId, "allowed", grounds) : sql`select`,
      claimCall(sql, callId, claim, repeatable),
    ]),
  );
  if (!claimed?.run || !tool) return outcome;

  const { userId, context } = state;
  const started = performance.now();
  const result = await execute(
    tool,
    call.input,
    { idempotencyKey: callId, signal, userId, sessionId, turnId, context },
    deps,
  );
  const ms = Math.round(performance.now() - started);
  deps.pace.record(tool.name, ms);
  log[result.status === "unknown" ? "warn" : "debug"](
    { ...ref, tool: tool.name, status: result.status, ms },
    "tool finished",
  );

  return commit(
    () => [
      fenceCall(sql, callId, claim),
      ...storeResult(
        sql,
        sessionId,
        callId,
        call.edited ? withEdit(result, call.input) : result,
        config.limits.maxToolOutputChars,
      ),
      ...(signal.aborted ? [sql`select settle_cancel(${turnId})`] : []),
    ],
    signal.aborted,
  );
}

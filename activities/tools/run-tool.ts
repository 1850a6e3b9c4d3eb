import { activityInfo } from "@temporalio/activity";
import { log } from "../../infra/log.ts";
import type { Query } from "../../infra/postgres/connect.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { requestApproval } from "../../infra/stores/approvals.ts";
import { claimCall, fenceCall, finishCall, journalledCall } from "../../infra/stores/tool-calls.ts";
import { changeTurn, turnState } from "../../infra/stores/turn-state.ts";
import type { CallOutcome, TurnRef } from "../../schema/workflow.ts";
import type { Dependencies } from "../dependencies.ts";
import { checkPermission, higherRisk } from "../permissions/check-permission.ts";
import { findAgent } from "../routing/models.ts";
import { outcomeOf } from "../turn/outcome.ts";
import { watchTurn } from "../turn/watch-turn.ts";
import { execute } from "./execute.ts";
import { noSuchTool } from "./plan-calls.ts";
import { storeResult } from "./store-result.ts";

/** Even a call that is safe to repeat is given up once it has taken this many workers with it. */
const maxRuns = 5;

/** Brings one journalled call to its result, or to the approval that it waits for. */
export async function runTool(deps: Dependencies, ref: TurnRef & { callId: string }): Promise<CallOutcome> {
  const { db } = deps;
  const { sql } = db;
  const { sessionId, turnId, callId } = ref;
  const claim = activityInfo().currentAttemptScheduledTimestampMs;
  using watch = watchTurn(db, ref);

  const [[state], [call]] = await patiently(() =>
    sql.batch([turnState(sql, ref), journalledCall(sql, sessionId, callId)]),
  );
  const outcome = outcomeOf(state);
  if (!state || !call || outcome.kind !== "proceed" || !["pending", "running"].includes(call.status)) return outcome;

  const commit = async (queries: () => Query[], movesTurns = false) =>
    outcomeOf(await patiently(() => changeTurn(db, ref, queries(), { movesTurns })));

  // The config may have changed since the call was journalled. The stricter of the two applies.
  const config = deps.config.current;
  const tool = deps.tools(config, findAgent(config, state.agent) ?? { tools: [] }).get(call.name);
  const risk = higherRisk(call.risk, tool?.risk ?? "dangerous");
  const permission = checkPermission({ mode: state.permissionMode, risk, repeatsUnknown: call.repeatsUnknown });
  const approved = permission.decision === "allow" || (permission.decision === "ask" && call.approval === "allowed");
  if (call.status === "pending") {
    if (!tool) return commit(() => [finishCall(sql, callId, noSuchTool(call.name))]);
    if (permission.decision === "deny") {
      return commit(() => [finishCall(sql, callId, { status: "denied", output: permission.reason })]);
    }
    if (permission.decision === "ask" && !approved) {
      const until = new Date(Date.now() + config.limits.approvalTimeout);
      return commit(() => [requestApproval(sql, callId, permission.cause, until)]);
    }
  }

  const repeatable =
    approved && call.runs < maxRuns && (risk === "read" || Boolean(call.idempotent && tool?.idempotent));
  const [[claimed]] = await patiently(() =>
    changeSession(db, { sessionId }, [claimCall(sql, callId, claim, repeatable)]),
  );
  if (!claimed?.run || !tool) return outcome;

  const { userId, context } = state;
  const signal = watch.abortWhen(({ cancelling }) => cancelling);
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
      ...storeResult(sql, sessionId, callId, result, config.limits.maxToolOutputChars),
      ...(signal.aborted ? [sql`select settle_cancel(${turnId})`] : []),
    ],
    signal.aborted,
  );
}

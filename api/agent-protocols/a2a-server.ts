import { listAgentTurns } from "../../infra/stores/turn-progress.ts";
import { listParams, rpcRequest, sendParams, taskParams } from "../../schema/a2a.ts";
import { describeIssues, Refusal } from "../../schema/refusal.ts";
import { hasEnded } from "../../schema/turn.ts";
import { eventStream } from "../event-stream.ts";
import { validate } from "../input.ts";
import type { Call } from "../route.ts";
import { findTask, noPush, send, unsupported } from "./a2a-send.ts";
import { isSettled, states, taskOf, taskUpdates } from "./a2a-task.ts";
import { cancel, viewTurn, watchTurn } from "./turn-view.ts";

async function listTasks(call: Call, agent: string, params: unknown) {
  const { status, pageSize, includeArtifacts, ...query } = validate(listParams, params);
  const statuses = Object.entries(states).flatMap(([name, state]) => (state === status ? [name] : []));
  const { items, nextCursor, total } = await listAgentTurns(call.db.sql, call.caller, {
    agent,
    sessionId: query.contextId,
    statuses: status && status !== "TASK_STATE_UNSPECIFIED" ? statuses : undefined,
    changedAfter: query.statusTimestampAfter,
    limit: pageSize,
    cursor: query.pageToken,
  });
  const views = await Promise.all(items.map(({ id }) => viewTurn(call, id)));
  const tasks = views.map((view) => ({ ...taskOf(view), ...(!includeArtifacts && { artifacts: undefined }) }));
  return { tasks, nextPageToken: nextCursor ?? "", pageSize, totalSize: total };
}

/** A result, or a stream of them. */
async function perform(call: Call, agent: string, method: string, params: unknown): Promise<object> {
  const named = () => findTask(call, validate(taskParams, params).id);
  switch (method) {
    case "SendMessage": {
      const request = validate(sendParams, params);
      const view = await send(call, agent, request);
      if (!request.configuration.returnImmediately && !isSettled(view)) await Array.fromAsync(watchTurn(call, view));
      return { task: taskOf(view) };
    }
    case "SendStreamingMessage":
      return taskUpdates(call, await send(call, agent, validate(sendParams, params)));
    case "SubscribeToTask": {
      const view = await named();
      if (hasEnded(view.status)) throw unsupported(`id: The task is ${view.status}. GetTask has its answer.`);
      return taskUpdates(call, view);
    }
    case "GetTask":
      return taskOf(await named());
    case "ListTasks":
      return listTasks(call, agent, params);
    case "CancelTask": {
      const view = await cancel(call, (await named()).turnId);
      if (view.status === "cancelled" || !hasEnded(view.status)) return taskOf(view);
      throw new Refusal(409, "task_not_cancelable", `id: The task is already ${view.status}.`);
    }
    case "GetExtendedAgentCard":
      throw new Refusal(400, "no_extended_card", "method: There is no extended card.");
    default:
      if (method.includes("PushNotification")) throw noPush("method");
      throw new Refusal(400, "method_not_found", `method: A2A 1.0 has no method "${method}".`);
  }
}

export async function serveA2a(call: Call, agent: string): Promise<Response> {
  const { http } = call;
  const { data, error } = rpcRequest.safeParse(call.body);
  if (error) throw new Refusal(400, "invalid_rpc", describeIssues(error.issues));
  const { id, method, params } = data;
  http.set("rpcId", id);
  // A client of version 0.3 sends no header, and has methods such as message/send.
  const version = http.req.header("a2a-version") || (method.includes("/") ? "0.3" : "1.0");
  if (!/^1(\.|$)/.test(version)) {
    throw new Refusal(400, "version_not_supported", `A2A-Version: This endpoint speaks 1.0, and not ${version}.`);
  }
  const result = await perform(call, agent, method, params);
  if (!(Symbol.asyncIterator in result)) return http.json({ jsonrpc: "2.0", id, result });
  async function* frames(updates: AsyncIterable<object>) {
    for await (const update of updates) yield `data: ${JSON.stringify({ jsonrpc: "2.0", id, result: update })}\n\n`;
  }
  return eventStream(call, frames(result as AsyncIterable<object>));
}

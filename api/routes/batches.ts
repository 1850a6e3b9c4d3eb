import { z } from "zod";
import { checkTasks } from "../../activities/delegation/spawn.ts";
import { cancelBatch, createBatch, retryBatch } from "../../infra/stores/batch-control.ts";
import { awaitBatch, type BatchRow, batchTasks, getBatch, listBatches } from "../../infra/stores/batches.ts";
import { workflowUrl } from "../../infra/temporal/settings.ts";
import { batchWorkflowId } from "../../schema/batch-workflow.ts";
import { type Batch, batch, batchStatus, type BatchSummary, batchSummary, newBatch } from "../../schema/batch.ts";
import { byId, id, page, pageQuery } from "../../schema/common.ts";
import { type Call, route } from "../route.ts";
import { waitAtMost, waitQuery } from "../wait.ts";

function present({ temporal }: Call, row: BatchRow): BatchSummary {
  const workflowId = batchWorkflowId({ ...row, batchId: row.id });
  return { ...row, workflowId, temporalUrl: workflowUrl(temporal, workflowId) };
}

const find = ({ db, caller, params }: Call<{ id: string }>) => getBatch(db.sql, caller, params.id);

const read = async (call: Call<{ id: string }>): Promise<Batch> => ({
  ...present(call, await find(call)),
  tasks: await batchTasks(call.db.sql, call.params.id),
});

export const batchRoutes = [
  route({
    method: "post",
    path: "/v1/batches",
    summary: "Start a batch of subagent tasks",
    body: newBatch,
    status: 202,
    returns: z.object({ id }),
    async handle({ db, config, caller, body }) {
      checkTasks(config.current, body.tasks);
      return {
        id: await createBatch(db, config.current.limits, { ...body, userId: caller.userId, kind: "subagents" }),
      };
    },
  }),
  route({
    method: "get",
    path: "/v1/batches",
    summary: "List batches and specialists' runs, newest first",
    query: pageQuery.extend({ status: batchStatus.optional(), sessionId: id.optional(), turnId: id.optional() }),
    returns: page(batchSummary),
    async handle(call) {
      const { items, nextCursor } = await listBatches(call.db.sql, call.caller, call.query);
      return { items: items.map((row) => present(call, row)), nextCursor };
    },
  }),
  route({
    method: "get",
    path: "/v1/batches/{id}",
    summary: "Read a batch and its tasks, or wait for it to end",
    params: byId,
    query: waitQuery,
    returns: batch,
    async handle(call) {
      const { db, query, signal } = call;
      if (!query.wait) return read(call);
      using wait = waitAtMost(query.wait, signal);
      await awaitBatch(db, await find(call), wait.signal);
      return read(call);
    },
  }),
  route({
    method: "post",
    path: "/v1/batches/{id}/cancel",
    summary: "Cancel a batch, its callback and whatever that has started",
    params: byId,
    returns: batch,
    async handle(call) {
      await cancelBatch(call.db, { ...(await find(call)), batchId: call.params.id });
      return read(call);
    },
  }),
  route({
    method: "post",
    path: "/v1/batches/{id}/retry",
    summary: "Run again the tasks of an ended batch that did not complete",
    params: byId,
    status: 202,
    returns: batch,
    async handle(call) {
      await retryBatch(call.db, call.config.current.limits, { ...(await find(call)), batchId: call.params.id });
      return read(call);
    },
  }),
];

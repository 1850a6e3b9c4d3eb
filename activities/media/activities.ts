import type { Backend } from "../../infra/backend.ts";
import type { MediaJobRef, MediaPlan } from "../../schema/background.ts";
import { heartbeats, internalFailure } from "../activity-context.ts";

export function mediaActivities(backend: Backend) {
  const running = new Map<string, Promise<void>>();
  return {
    /** `busy` are the items that the workflow has an activity for. A video that is being made holds its place. */
    async planMediaJob({ jobId, busy }: MediaJobRef & { busy: string[] }): Promise<MediaPlan> {
      const { concurrency, pollEvery } = backend.config.current.media;
      const open = await backend.db.sql<{ id: string; dueInMs: number }[]>`
        select id, extract(epoch from due_at - now())::float8 * 1000 as due_in_ms from media_items
        where job_id = ${jobId} and status in ('queued', 'running')
        order by status = 'running' or id = any (${busy}::uuid[]) desc, position limit ${concurrency}`;
      if (open.length === 0) return null;
      const { due = [], waiting = [] } = Object.groupBy(
        open.filter(({ id }) => !busy.includes(id)),
        ({ dueInMs }) => (dueInMs <= 0 ? "due" : "waiting"),
      );
      const waitMs = Math.ceil(Math.min(Math.max(pollEvery, 10_000), ...waiting.map(({ dueInMs }) => dueInMs)));
      return { itemIds: due.map(({ id }) => id), waitMs };
    },

    /** When Temporal gave up on an attempt that is still running in this process, the next attempt waits for that one. */
    async runMediaItem({ itemId }: { itemId: string }): Promise<void> {
      using _heartbeats = heartbeats();
      if (!running.has(itemId)) {
        const work = import("./run-item.ts").then(({ runItem }) => runItem(backend, itemId));
        running.set(
          itemId,
          work.finally(() => running.delete(itemId)),
        );
      }
      await running.get(itemId)!.catch((error: unknown) => {
        throw internalFailure(error, { itemId });
      });
    },
  };
}

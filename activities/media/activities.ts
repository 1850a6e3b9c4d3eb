import type { Backend } from "../../infra/backend.ts";
import type { MediaJobRef, MediaPlan } from "../../schema/background.ts";
import { LongRunning } from "../long-running.ts";

export const mediaActivities = (backend: Backend) => ({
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

  runMediaItem: new LongRunning(
    ({ itemId }: { itemId: string }) => itemId,
    async ({ itemId }) => (await import("./run-item.ts")).runItem(backend, itemId),
  ).activity,
});

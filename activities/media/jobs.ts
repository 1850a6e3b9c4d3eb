import type { Backend } from "../../infra/backend.ts";
import { json, type Query, type Sql } from "../../infra/postgres/connect.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { reconcileRows } from "../../infra/reconciler/rows.ts";
import { matching, one, paged } from "../../infra/stores/scope.ts";
import { refuseSuspended } from "../../infra/stores/suspensions.ts";
import { backgroundOptions, ensureRunning } from "../../infra/temporal/start-background.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import type { MediaJob, NewMediaJob, WholeMediaJob } from "../../schema/media.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import { heldBy, type Holder } from "./gallery.ts";
import { changeJob } from "./items.ts";
import { mediaModel } from "./models.ts";

const columns = (sql: Sql) => sql`ordinal, id, kind, model, status, session_id, created_at, ended_at,
  (select left(request ->> 'prompt', 200) from media_items where job_id = j.id and position = 1) as title,
  (select sum(cost_usd) from media_items where job_id = j.id) as cost_usd,
  (select json_object_agg(status, count) from (
    select status, count(*) from media_items where job_id = j.id group by status) each_status) as counts`;

export function listJobs(sql: Sql, holder: Holder, query: PageQuery & { status?: string }): Promise<Page<MediaJob>> {
  const rows = sql`select ${columns(sql)} from media_jobs j where ${heldBy(sql, holder)} ${matching(sql, query)}`;
  return paged(sql, rows, query, "newest first");
}

export async function getJob(sql: Sql, holder: Holder, id: string): Promise<WholeMediaJob> {
  const job = await one<WholeMediaJob>(sql`
    select ${columns(sql)}, (select json_agg(json_build_object('id', id, 'prompt', request ->> 'prompt',
      'status', status, 'mediaId', media_id, 'error', error) order by position)
      from media_items where job_id = j.id) as items
    from media_jobs j where id = ${id} and ${heldBy(sql, holder)}`);
  return found(job, "media job", id);
}

const start = (backend: Backend, { id, userId }: { id: string; userId: string }) =>
  ensureRunning(backend, "mediaJob", backgroundOptions(backend, userId, `media/${id}`, { jobId: id }));

export const reconcileMediaJobs = (backend: Backend): (() => Promise<void>) =>
  reconcileRows<{ id: string; userId: string }>(backend.db.sql, "media_jobs", (job) => start(backend, job));

/** Runs what gives a job work to do, within the user's limit. The reconciler repeats a start that fails. */
const openJob = (backend: Backend, holder: Holder, work: (sql: Sql) => Promise<string>) =>
  transaction(backend.db, async (db) => {
    const { sql } = db;
    const { userId } = holder;
    await refuseSuspended(sql, userId);
    await sql`select pg_advisory_xact_lock(hashtextextended(${`media ${userId}`}, 0))`;
    const id = await work(sql);
    const max = backend.config.current.media.maxOpenJobs;
    if ((await sql`select from media_jobs where user_id = ${userId} and status = 'running'`).length > max) {
      throw new Refusal(429, "queue_full", `${max} media jobs have not ended (media.maxOpenJobs).`);
    }
    db.afterCommit(() => void start(backend, { id, userId }).catch(() => {}));
    return getJob(sql, holder, id);
  });

async function checkItems(sql: Sql, holder: Holder, { kind, items }: NewMediaJob): Promise<void> {
  const images = await sql<{ id: string }[]>`
    select id from media where id = any (${items.flatMap(({ references = [] }) => references)}::uuid[])
      and ${heldBy(sql, holder)} and starts_with(media_type, 'image/')`;
  for (const [index, { references = [], shape, seconds }] of items.entries()) {
    const missing = references.find((wanted) => !images.some(({ id }) => id === wanted));
    const fault =
      (missing && `references: The gallery has no image with the id "${missing}".`) ||
      (kind === "image" && seconds && "seconds: Only a video has a length.") ||
      (kind === "video" && shape === "square" && "shape: A video is landscape or portrait.");
    if (fault) throw new Refusal(400, "invalid_request", `items.${index}.${fault}`);
  }
}

interface Cause {
  sessionId: string;
  turnId: string;
  /** A second call with the same key gives the first one's job. */
  idempotencyKey: string;
  notifies: boolean;
}

export const createJob = (backend: Backend, holder: Holder, job: NewMediaJob, by?: Cause): Promise<WholeMediaJob> =>
  openJob(backend, holder, async (sql) => {
    const cause = by?.idempotencyKey ?? null;
    const [known] = await sql<{ id: string }[]>`select id from media_jobs where cause = ${cause}`;
    if (known) return known.id;
    const { ref } = mediaModel(backend.config.current, job.kind, job.model);
    await checkItems(sql, holder, job);
    const [made] = await sql<{ id: string }[]>`
      with job as (
        insert into media_jobs (user_id, session_id, turn_id, cause, notifies, kind, model, tags)
        values (${holder.userId}, ${holder.roomId ?? by?.sessionId ?? null}, ${by?.turnId ?? null}, ${cause},
          ${by?.notifies ?? false}, ${job.kind}, ${ref}, ${job.tags ?? []}::text[]) returning id)
      insert into media_items (job_id, position, request)
      select id, ordinality, value from job, json_array_elements(${json(sql, job.items)}) with ordinality
      returning job_id as id`;
    return made!.id;
  });

/** An image that is under way is being paid for, so it is left to finish. A video is cancelled at its next poll. */
export async function cancelJob(sql: Sql, holder: Holder, id: string): Promise<WholeMediaJob> {
  await getJob(sql, holder, id);
  await changeJob(sql, id, [
    sql`update media_items set stopped = true,
      status = case when status = 'running' then status else 'cancelled' end
      where job_id = ${id} and status in ('queued', 'running')`,
  ]);
  return getJob(sql, holder, id);
}

const requeue = (sql: Sql, id: string, statuses: string[]): Query => sql`
  update media_items set status = case when operation is null then 'queued' else 'running' end,
    stopped = false, error = null, attempts = 0, started_at = now(), due_at = now()
  where job_id = ${id} and status = any (${statuses}::text[])`;

/** An item whose outcome is unknown may have been paid for, so it is sent again only when that is asked for. */
export const retryJob = (backend: Backend, holder: Holder, id: string, includeUnknown = false) =>
  openJob(backend, holder, async (sql) => {
    await getJob(sql, holder, id);
    await changeJob(sql, id, [requeue(sql, id, ["failed", "cancelled", ...(includeUnknown ? ["unknown"] : [])])]);
    return id;
  });

export async function deleteJob(sql: Sql, holder: Holder, id: string): Promise<void> {
  await getJob(sql, holder, id);
  const { count } = await sql`delete from media_jobs where id = ${id} and status <> 'running'`;
  if (count === 0) throw new Refusal(409, "running", "The job is running. Cancel it first.");
}

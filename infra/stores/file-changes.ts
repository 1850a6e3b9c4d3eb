import { type Checkpoint, type FileChange, pathText } from "../../schema/checkpoint.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import { type Part, textOf } from "../../schema/message.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { paged } from "./scope.ts";

export interface ChangeSet {
  changes: FileChange[];
  /** Paths that another session changed at the same time, so that nobody can say whose change it was. */
  contested: string[];
}

/** Not fenced: the files have changed, whatever became of the call. A worker that was presumed dead may know of more. */
export const recordCallChanges = (sql: Sql, callId: string, exact: boolean, changes: FileChange[]): Query => sql`
  insert into file_changes (session_id, workspace_id, turn_id, call_id, exact, changes, started_at)
  select s.id, s.workspace_id, c.turn_id, c.id, ${exact}::boolean, ${json(sql, changes)}, c.started_at
  from tool_calls c join sessions s on s.id = c.session_id where c.id = ${callId}
  on conflict (call_id) do update set changes = excluded.changes, finished_at = excluded.finished_at`;

export const recordRestore = (sql: Sql, sessionId: string, startedAt: string, changes: FileChange[]): Query => sql`
  insert into file_changes (session_id, workspace_id, exact, changes, started_at)
  select id, workspace_id, true, ${json(sql, changes)}, ${startedAt}::text::timestamptz from sessions where id = ${sessionId}`;

const withTasks = (sql: Sql, id: string) => sql`select id from sessions where id = ${id} or parent_id = ${id}`;

/** Oldest first, with those of the session's tasks. */
export const changesSince = (sql: Sql, sessionId: string, since: string): Query<ChangeSet & { ordinal: number }> => sql`
  select ordinal, changes, array(
    select distinct change ->> 0 from file_changes other, json_array_elements(other.changes) change
    where not own.exact and other.workspace_id = own.workspace_id and other.session_id not in (${withTasks(sql, sessionId)})
      and other.finished_at > own.started_at and other.started_at < own.finished_at
  ) as contested
  from file_changes own where session_id in (${withTasks(sql, sessionId)})
    and started_at >= ${since}::text::timestamptz order by ordinal`;

export const versionsInUse = (sql: Sql, workspaceId: string): Query<{ version: string }> => sql`
  select distinct version
  from file_changes, json_array_elements(changes) change, unnest(array[change ->> 1, change ->> 2]) version
  where workspace_id = ${workspaceId} and version is not null`;

type Row = Pick<Checkpoint, "turnId" | "createdAt"> & {
  id: string;
  depth: number;
  parts: Part[] | null;
  paths: string[];
};

/** The turns that the session can be rewound to or forked at, oldest first. */
export async function listCheckpoints(sql: Sql, sessionId: string, query: PageQuery): Promise<Page<Checkpoint>> {
  const rows = sql`
    select ordinal, id, depth, turn_id, created_at, case role when 'user' then parts end as parts,
      array(select distinct change ->> 0 from file_changes f, json_array_elements(changes) change
        where f.session_id = ${sessionId} and f.turn_id = first.turn_id) as paths
    from messages first where session_id = ${sessionId} and turn_id is not null and depth is not null
      and turn_id is distinct from (select turn_id from messages where id = first.parent_id)`;
  const { items, nextCursor } = await paged<Row>(sql, rows, query);
  const depths = items.map(({ depth }) => depth);
  const onChain = await sql<{ id: string }[]>`
    select id from chain_between(${sessionId}, ${Math.min(...depths, 2 ** 31)}, ${Math.max(...depths, 0)})
    where id = any (${items.map(({ id }) => id)}::uuid[])`;
  const current = new Set(onChain.map(({ id }) => id));
  const present = ({ id, turnId, createdAt, parts, paths }: Row): Checkpoint => ({
    turnId,
    createdAt,
    current: current.has(id),
    text: textOf(parts ?? [])
      .slice(0, 200)
      .toWellFormed(),
    files: paths.toSorted().slice(0, 100).map(pathText),
    fileCount: paths.length,
  });
  return { items: items.map(present), nextCursor };
}

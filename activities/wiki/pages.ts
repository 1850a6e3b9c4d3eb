import type { Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { putItems } from "../../infra/stores/context-items.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import { lockPlace, type Owner, placeOf } from "../../infra/stores/learnings.ts";
import { one, paged } from "../../infra/stores/scope.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import type { WikiChange, WikiPage, WikiRevision } from "../../schema/wiki.ts";
import { refuseSecret } from "../learning/review.ts";
import { cleanMarkdown } from "../memory/read-markdown.ts";

const columns = (sql: Sql) => sql`ordinal, id, room_id, slug, title, revision, created_at, updated_at`;

export const findPage = (sql: Sql, owner: Owner, slug: string) =>
  one<WikiPage>(sql`select ${columns(sql)}, body from wiki_pages where place = ${placeOf(owner)} and slug = ${slug}`);

export const getPage = async (sql: Sql, owner: Owner, slug: string): Promise<WikiPage> =>
  found(await findPage(sql, owner, slug), "wiki page", slug);

export const listPages = (sql: Sql, owner: Owner, query: PageQuery): Promise<Page<Omit<WikiPage, "body">>> =>
  paged(sql, sql`select ${columns(sql)} from wiki_pages where place = ${placeOf(owner)}`, query);

const revisionColumns = (sql: Sql) => sql`ordinal, revision, user_id, turn_id, title, created_at`;

export const listRevisions = (sql: Sql, id: string, query: PageQuery): Promise<Page<Omit<WikiRevision, "body">>> =>
  paged(sql, sql`select ${revisionColumns(sql)} from wiki_revisions where page_id = ${id}`, query, "newest first");

export async function getRevision(sql: Sql, id: string, revision: number): Promise<WikiRevision> {
  const rows = sql`select ${revisionColumns(sql)}, body from wiki_revisions where page_id = ${id} and revision = ${revision}::bigint`;
  return found(await one<WikiRevision>(rows), "revision", String(revision));
}

/** Creates or revises a page. Writing what it already says adds no revision, so a repeat is harmless. */
export const writePage = (db: Db, writer: Owner & { turnId?: string }, slug: string, change: WikiChange) =>
  transaction(db, async ({ sql }): Promise<WikiPage> => {
    const { userId, roomId = null, turnId } = writer;
    const body = cleanMarkdown(change.body);
    refuseSecret("title", change.title ?? "");
    refuseSecret("body", body);
    await Promise.all([ensureUser(sql, userId), lockPlace(sql, writer)]);
    const before = await findPage(sql, writer, slug);
    const title = change.title ?? before?.title ?? slug;
    if (before?.title === title && before.body === body) return before;
    const current = before?.revision ?? 0;
    if ((change.baseRevision ?? current) !== current) {
      throw new Refusal(409, "revision_conflict", `The page "${slug}" is at revision ${current}. Read it first.`);
    }
    const [page] = await sql<{ id: string; userId: string }[]>`
      insert into wiki_pages (user_id, room_id, slug, title, body)
      values (coalesce((select user_id from sessions where id = ${roomId}), ${userId}), ${roomId}, ${slug}, ${title}, ${body})
      on conflict (place, slug) do update
      set title = excluded.title, body = excluded.body, revision = ${current + 1}, updated_at = now()
      returning id, user_id`;
    const revision = current + 1;
    await sql`insert into wiki_revisions ${sql({ pageId: page!.id, revision, userId, turnId, title, body })}`;
    await putItems(sql, [{ ...page!, roomId, source: "wiki", title, text: body, metadata: { slug, revision } }]);
    return getPage(sql, writer, slug);
  });

export const deletePage = (sql: Sql, owner: Owner, id: string): Promise<unknown> =>
  sql.batch([
    lockPlace(sql, owner),
    sql`delete from wiki_pages where id = ${id}`,
    sql`delete from context_items where id = ${id}`,
  ]);

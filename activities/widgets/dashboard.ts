import { hash } from "node:crypto";
import { json, type Query, type Sql } from "../../infra/postgres/connect.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { one, paged } from "../../infra/stores/scope.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import { type ShownWidget, viewsIn, type Widget, type WidgetChange } from "../../schema/widget.ts";

export const maxWidgets = 100;

const columns = (sql: Sql) => sql`ordinal, id, title, view, source, session_id, updated_at,
  (select status from turns where id = widgets.refresh_turn_id) as refresh_status`;

const theOne = async (id: string, rows: Query) => found(await one<Widget>(rows), "widget", id);
const viewOf = (sql: Sql, given: object) => json(sql, viewsIn(given)[0] && Object.fromEntries(viewsIn(given)));

export const listWidgets = (sql: Sql, userId: string, query: PageQuery): Promise<Page<Widget>> =>
  paged(sql, sql`select ${columns(sql)} from widgets where user_id = ${userId}`, query);

export const getWidget = (sql: Sql, userId: string, id: string): Promise<Widget> =>
  theOne(id, sql`select ${columns(sql)} from widgets where id = ${id} and user_id = ${userId}`);

/** It keeps its session only if that is the user's own and no room, because a refresh speaks of it there. */
export const pinWidget = (db: Db, userId: string, shown: ShownWidget, sessionId?: string): Promise<Widget> =>
  transaction(db, async ({ sql }) => {
    const { title, source = null } = shown;
    await sql`select pg_advisory_xact_lock(hashtextextended(${`widgets ${userId}`}, 0))`;
    const pinned = await one<Widget>(sql`
      insert into widgets (user_id, session_id, origin, title, view, source)
      values (${userId}, (select id from sessions where user_id = ${userId} and specialists is null
          and id = (select coalesce(parent_id, id) from sessions where id = ${sessionId ?? null})),
        ${hash("sha256", JSON.stringify([title, source, viewsIn(shown)]))}, ${title}, ${viewOf(sql, shown)}, ${source})
      on conflict (user_id, origin) do update set title = excluded.title returning ${columns(sql)}`);
    if ((await sql`select from widgets where user_id = ${userId}`).length <= maxWidgets) return pinned!;
    throw new Refusal(409, "dashboard_full", `A dashboard holds ${maxWidgets} widgets. Remove one first.`);
  });

export const updateWidget = (sql: Sql, userId: string, id: string, change: WidgetChange): Promise<Widget> =>
  theOne(
    id,
    sql`update widgets set title = coalesce(${change.title ?? null}, title),
      source = nullif(coalesce(${change.source ?? null}, source), ''), origin = null
      ${viewsIn(change).length > 0 ? sql`, view = ${viewOf(sql, change)}, updated_at = now(), refresh_turn_id = null` : sql``}
      where id = ${id} and user_id = ${userId} returning ${columns(sql)}`,
  );

export const removeWidget = (sql: Sql, userId: string, id: string): Promise<Widget> =>
  theOne(id, sql`delete from widgets where id = ${id} and user_id = ${userId} returning ${columns(sql)}`);

type Ask = (db: Db, text: string, sessionId?: string) => Promise<{ sessionId: string; turnId: string }>;

/** Asks an agent for fresh data, unless one is at it. A model wrote the source, so it stays out of the user's message. */
export const refreshWidget = (outer: Db, userId: string, id: string, ask: Ask): Promise<Widget> =>
  transaction(outer, async (db) => {
    const { sql } = db;
    await sql`select from widgets where id = ${id} and user_id = ${userId} for no key update`;
    const widget = await getWidget(sql, userId, id);
    if (!widget.source) throw new Refusal(409, "no_source", "This widget has no source to refresh it from.");
    if (["queued", "running", "waiting"].includes(widget.refreshStatus ?? "")) return widget;
    const text = `Refresh the widget ${id} on my dashboard, with refresh_widget from the widgets tools.`;
    const { sessionId, turnId } = await ask(db, text, widget.sessionId ?? undefined);
    return theOne(
      id,
      sql`update widgets set session_id = ${sessionId}, refresh_turn_id = ${turnId} where id = ${id}
        returning ${columns(sql)}`,
    );
  });

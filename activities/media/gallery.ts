import { hash } from "node:crypto";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { one, paged } from "../../infra/stores/scope.ts";
import type { Page, PageQuery } from "../../schema/common.ts";
import { trueMediaType } from "../../schema/file.ts";
import { maxMediaBytes, type Media, type MediaFilter } from "../../schema/media.ts";
import { found, Refusal } from "../../schema/refusal.ts";

/** Others read a room, so there a user reaches only what they made in it. */
export interface Holder {
  userId: string;
  roomId?: string | null;
}

export const heldBy = (sql: Sql, { userId, roomId }: Holder): Query =>
  sql`user_id = ${userId} ${roomId ? sql`and session_id = ${roomId}` : sql``}`;

export interface MediaFile {
  mediaType: string;
  data: Buffer;
}

/** The bytes decide, and no type that can hold a script is known. */
export function mediaTypeOf(data: Buffer): string | undefined {
  const head = data.toString("latin1", 0, 12);
  if (/^.{4}ftyp(iso.|mp4.|avc1|M4V |dash)/s.test(head)) return "video/mp4";
  if (head.startsWith("\x1a\x45\xdf\xa3")) return "video/webm";
  const type = trueMediaType({ mediaType: "", data });
  return type.startsWith("image/") ? type : undefined;
}

export const fileName = ({ name, mediaType }: Pick<Media, "name" | "mediaType">): string =>
  /\.(png|jpe?g|gif|webp|mp4|webm)$/i.test(name) ? name : `${name}.${mediaType.split("/")[1]}`;

const columns = (sql: Sql) => sql`ordinal, id, split_part(media_type, '/', 1) as kind, media_type,
  length(data) as size, name, prompt, model, tags, session_id, created_at`;

interface Import {
  data: Buffer;
  name: string;
  tags?: string[];
  sessionId?: string;
}

/** The same bytes give the same entry, which gains the tags. */
export async function importMedia(sql: Sql, holder: Holder, { data, name, tags = [], sessionId }: Import) {
  if (data.length > maxMediaBytes) throw new Refusal(413, "too_large", `A file may have ${maxMediaBytes} bytes.`);
  const mediaType = mediaTypeOf(data);
  if (!mediaType) throw new Refusal(400, "invalid_request", `${name} is not a PNG, JPEG, GIF, WebP, MP4 or WebM file.`);
  return (await one<Media>(sql`
    insert into media (user_id, session_id, origin, media_type, name, tags, data)
    values (${holder.userId}, ${holder.roomId ?? sessionId ?? null}, ${hash("sha256", data) + (holder.roomId ?? "")},
      ${mediaType}, ${name}, ${tags}::text[], ${data})
    on conflict (user_id, origin) do update set tags = (media.tags || array(
      select tag from unnest(excluded.tags) tag where tag <> all (media.tags)))[:20]
    returning ${columns(sql)}`))!;
}

export function listMedia(sql: Sql, holder: Holder, query: MediaFilter & PageQuery): Promise<Page<Media>> {
  const words = query.q?.split(/\s+/).filter(Boolean) ?? [];
  const patterns = words.map((word) => `%${word.replace(/[\\%_]/g, "\\$&")}%`);
  const rows = sql`select ${columns(sql)} from media where ${heldBy(sql, holder)}
    and concat_ws(' ', name, prompt, array_to_string(tags, ' ')) ilike all (${patterns}::text[])
    ${query.tag ? sql`and ${query.tag} = any (tags)` : sql``}
    ${query.kind ? sql`and starts_with(media_type, ${query.kind})` : sql``}`;
  return paged(sql, rows, query, "newest first");
}

export const listTags = (sql: Sql, holder: Holder, query: PageQuery): Promise<Page<{ tag: string; count: number }>> =>
  paged(
    sql,
    sql`select row_number() over (order by count(*) desc, tag) as ordinal, tag, count(*)::int as count
      from media, unnest(tags) tag where ${heldBy(sql, holder)} group by tag`,
    query,
  );

const theOne = async <Row extends object>(id: string, rows: Query) => found(await one<Row>(rows), "gallery file", id);

export const getMedia = (sql: Sql, holder: Holder, id: string): Promise<Media> =>
  theOne(id, sql`select ${columns(sql)} from media where id = ${id} and ${heldBy(sql, holder)}`);

export const readMedia = (sql: Sql, holder: Holder, id: string): Promise<MediaFile & { name: string }> =>
  theOne(id, sql`select media_type, name, data from media where id = ${id} and ${heldBy(sql, holder)}`);

export const changeMedia = (sql: Sql, holder: Holder, id: string, to: { name?: string; tags?: string[] }) =>
  theOne<Media>(
    id,
    sql`update media set name = coalesce(${to.name ?? null}, name), tags = coalesce(${to.tags ?? null}::text[], tags)
      where id = ${id} and ${heldBy(sql, holder)} returning ${columns(sql)}`,
  );

export const deleteMedia = (sql: Sql, holder: Holder, id: string): Promise<object> =>
  theOne(id, sql`delete from media where id = ${id} and ${heldBy(sql, holder)} returning id`);

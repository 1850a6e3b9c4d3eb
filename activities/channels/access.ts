import { hash, randomInt } from "node:crypto";
import type { Sql } from "../../infra/postgres/connect.ts";
import { userId } from "../../schema/common.ts";
import type { ChannelEvent, Place } from "./adapter.ts";
import type { Channel } from "./create-adapter.ts";
import type { Chat, Thread } from "./threads.ts";

const maxOpenCodes = 100;
const codeLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

/** The user that stands for a sender or a group of a channel. */
export const ownUser = (channel: string, id: string): string =>
  userId.safeParse(`${channel}:${id}`).data ?? `${channel}:${hash("sha256", id).slice(0, 32)}`;

export const groupUser = (channel: string, { chatId }: Place): string => ownUser(channel, `group:${chatId}`);

/** Whom a sender acts as there. Nothing for a stranger. */
export async function userOf(sql: Sql, { name, settings }: Channel, senderId: string, place: Place) {
  if (Object.hasOwn(settings.users, senderId)) return settings.users[senderId];
  const [paired] = await sql<{ userId: string }[]>`
    select user_id from channel_senders where channel = ${name} and sender_id = ${senderId} and user_id is not null`;
  const names = (list: string[], id: string) => list.includes(id) || list.includes("*");
  const allowed = names(settings.allow, senderId) || (place.isGroup && names(settings.allowGroups, place.chatId));
  return paired?.userId ?? (allowed ? ownUser(name, senderId) : undefined);
}

/** What comes from a user's session goes to a private chat only while its person is still that user. */
export const mayRead = async ({ db, channel }: Chat, { senderId, place }: Thread, userId: string): Promise<boolean> =>
  !senderId || (await userOf(db.sql, channel, senderId, place)) === userId;

/** Strangers can make only so many rows. */
export async function hasRoomFor(sql: Sql, channel: string, senderId: string): Promise<boolean> {
  const [others] = await sql<{ count: number }[]>`select count(*) from channel_senders
    where channel = ${channel} and code is not null and expires_at > now() and sender_id <> ${senderId}`;
  return others!.count < maxOpenCodes;
}

/** What to tell a stranger. A code lasts an hour, and is repeated at most once a minute. */
export async function offerPairing(sql: Sql, channel: string, { sender }: ChannelEvent, threadId: string) {
  const fresh = Array.from({ length: 8 }, () => codeLetters[randomInt(codeLetters.length)]).join("");
  const [row] = await sql<{ code: string }[]>`
    insert into channel_senders as s (channel, sender_id, name, code, thread_id, expires_at)
    values (${channel}, ${sender.id}, ${sender.name.slice(0, 200).toWellFormed()}, ${fresh}, ${threadId}, now() + interval '1 hour')
    on conflict (channel, sender_id) do update set told_at = now(), thread_id = ${threadId}, expires_at = excluded.expires_at
    where s.code is not null and (s.told_at < now() - interval '1 minute' or s.thread_id is distinct from ${threadId})
    returning code`;
  return (
    row &&
    `This assistant is private. Your pairing code is \`${row.code}\`. Its admin can let you in with:\n\n` +
      `\`perdure channels approve ${row.code}\``
  );
}

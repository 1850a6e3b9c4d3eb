import { json, type Query } from "../../infra/postgres/connect.ts";
import type { Db } from "../../infra/postgres/db.ts";
import { cleanJson } from "../../schema/clean.ts";
import type { ChannelEvent, Place } from "./adapter.ts";

/** Some chat has work. */
export const channelsTopic = "channels";

const keyOf = (channel: string, { chatId, topicId }: Place) => JSON.stringify([channel, chatId, topicId]);

const isForAgent = (event: ChannelEvent) =>
  !event.sender.isBot && (event.type === "press" || event.mentioned || !event.place.isGroup);

/** Stores the events that are new and meant for the agent, in one transaction with `alongside`. */
export async function receive(db: Db, channel: string, events: ChannelEvent[], alongside: Query[] = []): Promise<void> {
  const { sql } = db;
  const inserts = (cleanJson(events.filter(isForAgent)) as ChannelEvent[]).map(
    (event) => sql`insert into channel_inbox (channel, id, key, event)
      values (${channel}, ${event.id}, ${keyOf(channel, event.place)}, ${json(sql, event)}) on conflict do nothing`,
  );
  if (inserts.length + alongside.length > 0) await sql.batch([...inserts, ...alongside]);
  if (inserts.length > 0) db.afterCommit(() => db.wakeups.publish(channelsTopic));
}

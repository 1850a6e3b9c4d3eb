import { randomUUID } from "node:crypto";
import { setCompany } from "../../infra/stores/rooms.ts";
import { ensureUser } from "../../infra/stores/keys.ts";
import { insertSession } from "../../infra/stores/sessions.ts";
import { admit } from "../../infra/stores/turn-control.ts";
import { findModel } from "../routing/models.ts";
import { vetSettings } from "../permissions/session-settings.ts";
import type { IncomingMessage } from "./adapter.ts";
import type { MessageContent } from "./content.ts";
import type { Visit } from "./threads.ts";

/** The thread's choices, then the channel's. A bound session has its own in place of the channel's. */
export function choicesOf({ thread, channel, config }: Visit): { agent?: string; model?: string } {
  const { agent = "main", model } = channel.settings;
  const picked = thread.model && findModel(config.current, thread.model) ? thread.model : undefined;
  return thread.bound && thread.sessionId ? { model: picked } : { agent, model: picked ?? model };
}

/** A group's session is a room that belongs to none of its members, so nobody's private data is within reach. */
export async function ensureSession(visit: Visit): Promise<string> {
  const { db, config, thread } = visit;
  const { sql } = db;
  if (thread.sessionId) return thread.sessionId;
  const id = randomUUID();
  const { isGroup } = thread.place;
  const fields = vetSettings(config.current, { userId: thread.userId, admin: false }, choicesOf(visit));
  await sql.batch([
    ...insertSession(sql, id, thread.userId, { ...fields, ...(isGroup && { workspace: { fresh: true } }) }),
    ...(isGroup ? setCompany(sql, id, { specialists: [] }) : []),
    sql`update channel_threads set session_id = ${id}, bound = false where id = ${thread.id}`,
  ]);
  Object.assign(thread, { sessionId: id, bound: false });
  return id;
}

/**
 * Starts a turn or steers the running one. The message queues where a steer would withdraw an open approval,
 * and behind another person's turn, whose tools and budget are that person's.
 */
export async function sendToAgent(visit: Visit, { sender }: IncomingMessage, { text, files }: MessageContent) {
  const { db, config, thread, userId } = visit;
  const { sql } = db;
  if (!text && files.length === 0) return;
  const sessionId = await ensureSession(visit);
  const { isGroup } = thread.place;
  const [blocking] = await sql.batch([
    sql`select from turns t where t.session_id = ${sessionId} and t.active and (t.user_id <> ${userId} or exists (
      select from approvals where turn_id = t.id and status = 'pending'))`,
    ...(isGroup
      ? [
          ensureUser(sql, userId),
          sql`insert into session_members values (${sessionId}, ${userId}) on conflict do nothing`,
        ]
      : []),
  ]);
  const words = isGroup && !text.startsWith("/") ? `${sender.name.replace(/\s+/g, " ")}: ${text}` : text;
  await admit(db, {
    ...choicesOf(visit),
    sessionId,
    userId,
    role: "user",
    parts: [...files, ...(words ? [{ type: "text" as const, text: words }] : [])],
    mode: blocking.length > 0 ? "queue" : "steer",
    isPublic: true,
    maxQueued: config.current.limits.maxQueuedMessages,
  });
}

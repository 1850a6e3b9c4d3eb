import { setTimeout as sleep } from "node:timers/promises";
import { log } from "../../infra/log.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { isFenced, isUnavailable } from "../../infra/postgres/errors.ts";
import { Refusal } from "../../schema/refusal.ts";
import { groupUser, hasRoomFor, offerPairing, userOf } from "./access.ts";
import { type ChannelEvent, ChannelError } from "./adapter.ts";
import { answerByCode, answerByPress } from "./answers.ts";
import { runCommand } from "./commands.ts";
import { type MessageContent, readContent } from "./content.ts";
import { explain } from "./create-adapter.ts";
import { sendToAgent } from "./send-to-agent.ts";
import {
  admitThread,
  type Chat,
  createThread,
  heardFrom,
  readThread,
  tell,
  type Thread,
  type Visit,
} from "./threads.ts";

export interface Received {
  event: ChannelEvent;
  createdAt: Date;
}

const maxAttempts = 4;

/** Marks the event as handled in one transaction with all that comes of it, and gives what `act` says. */
function settle(
  chat: Chat,
  known: Thread | undefined,
  { event, createdAt }: Received,
  userId: string | undefined,
  act: (chat: Chat, thread: Thread) => Promise<string | undefined>,
): Promise<string | undefined> {
  const { key, channel } = chat;
  // A press may be wrong about the kind of chat, so only a message decides whose the thread is.
  const owner =
    event.type === "press"
      ? undefined
      : userId && (event.place.isGroup ? groupUser(channel.name, event.place) : userId);
  return transaction(chat.db, async (db) => {
    const { sql } = db;
    const results = await sql.batch([
      markHandled({ ...chat, db }, event),
      ...(known ? [] : createThread(sql, chat, event, owner)),
      ...(owner && (!known?.admitted || known.userId !== owner) ? admitThread(sql, key, owner) : []),
      // So that no approval opens between the look for one and a steer.
      sql`select from sessions where id = (select session_id from channel_threads where key = ${key}) for no key update`,
      ...(event.type === "message" ? heardFrom(sql, key, event.replyRef, createdAt) : []),
      readThread(sql, key),
    ]);
    const [thread] = results.at(-1) as unknown as [Thread];
    const said = await act({ ...chat, db }, thread);
    if (said && event.type === "message") await tell(sql, thread.id, said);
    return said;
  });
}

/** Of two workers that both think the chat theirs, one fails here. */
const markHandled = ({ db: { sql }, channel }: Chat, { id }: ChannelEvent) => sql`
  with handled as (
    update channel_inbox set event = null where channel = ${channel.name} and id = ${id} and event is not null returning 1)
  select fence(exists (select from handled))`;

async function respond(visit: Visit, event: ChannelEvent, content: MessageContent): Promise<string | undefined> {
  if (event.type === "press") return answerByPress(visit, event.data);
  if (await answerByCode(visit, event.text)) return undefined;
  const isBareMention = event.place.isGroup && !content.text && content.files.length === 0;
  const { said, rest = content.text } = (await runCommand(visit, isBareMention ? "/help" : event.text)) ?? {};
  if (said === undefined || rest) await sendToAgent(visit, event, { ...content, text: rest });
  return said;
}

async function handleAllowed(chat: Chat, known: Thread | undefined, received: Received, userId: string) {
  const { event } = received;
  let content: MessageContent | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      content ??= await readContent(chat, event, userId);
      return await settle(chat, known, received, userId, (within, thread) =>
        respond({ ...within, thread, userId }, event, content!),
      );
    } catch (error) {
      // A platform that is down fails in the same words as Postgres, and only Postgres is waited for without end.
      if (isFenced(error) || (content && isUnavailable(error))) throw error;
      if (error instanceof Refusal) return settle(chat, known, received, userId, async () => error.message);
      if (attempt < maxAttempts) {
        const askedMs = error instanceof ChannelError ? error.retryAfterMs : undefined;
        await sleep(askedMs ?? 500 * 2 ** attempt, undefined, { signal: chat.signal });
        continue;
      }
      log.error({ channel: chat.channel.name, error: explain(error) }, "a channel's event was given up");
      return settle(chat, known, received, userId, async () => "Sorry, I could not take that. Please send it again.");
    }
  }
}

/** Nothing of a stranger's message is kept or downloaded. */
async function handleStranger(chat: Chat, known: Thread | undefined, received: Received) {
  const { event } = received;
  const { name } = chat.channel;
  if (event.type === "message" && (await hasRoomFor(chat.db.sql, name, event.sender.id))) {
    return settle(chat, known, received, undefined, ({ db }, { id }) => offerPairing(db.sql, name, event, id));
  }
  await markHandled(chat, event);
  return "This is not yours to answer.";
}

export async function handleEvent(chat: Chat, known: Thread | undefined, received: Received): Promise<void> {
  const { event } = received;
  const userId = await userOf(chat.db.sql, chat.channel, event.sender.id, event.place);
  const said = await (userId && (known || event.type === "message")
    ? handleAllowed(chat, known, received, userId)
    : handleStranger(chat, known, received));
  // It expires within seconds, so it is tried once and not put in the outbox.
  if (event.type === "press") await chat.channel.adapter.answerPress?.(event, said ?? "").catch(() => {});
}

import { z } from "zod";
import { changeSession } from "../../infra/postgres/db.ts";
import { runOfTurn } from "../../infra/stores/automations.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";

const maxPerTurn = 20;

export const notify = defineBuiltIn({
  name: "notify",
  description: "Sends the user a notification now, which reaches them even when they are not reading this chat.",
  input: z.object({
    title: z.string().max(200).optional(),
    text: z.string().max(20_000).regex(/\S/, "Must not be empty"),
  }),
  risk: "write",
  idempotent: true,
  async execute({ title, text }, { sessionId, turnId, idempotencyKey }, { db }) {
    await changeSession(db, { sessionId }, [
      db.sql`select refuse(429, 'too_many_notifications', ${`A turn may send ${maxPerTurn} notifications.`})
        where (select count(*) from notifications
          where session_id = ${sessionId} and turn_id = ${turnId} and cause <> ${idempotencyKey}) >= ${maxPerTurn}`,
      db.sql`select notify_user(${turnId}, ${idempotencyKey}, ${title ?? null}, ${text},
        (${runOfTurn(db.sql, turnId)}))`,
    ]);
    return "The notification is in the user's inbox.";
  },
});

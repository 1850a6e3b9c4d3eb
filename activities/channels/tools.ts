import { z } from "zod";
import { changeSession } from "../../infra/postgres/db.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";

/** A chat app has no profile picker, so the agent can do what `/code` does. */
export const switchToCoding = defineBuiltIn({
  name: "switch_to_coding",
  description:
    "Hands this chat to the coding profile, which has guidance and more steps for software work. Call it first when a request means writing or changing code in files.",
  input: z.object({}),
  risk: "write",
  idempotent: true,
  offered: ({ channels }) => Object.keys(channels).length > 0,
  async execute(_, { sessionId }, { db }) {
    await changeSession(db, { sessionId }, [db.sql`update sessions set profile = 'coding' where id = ${sessionId}`]);
    return "This chat now has the coding profile. Go on with the request.";
  },
});

import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { type Db, transaction } from "../../infra/postgres/db.ts";
import { derivedId, type NewItem, putItems } from "../../infra/stores/context-items.ts";
import { type Message, partsOf, textOf } from "../../schema/message.ts";
import { readsItems } from "./copies.ts";
import { syncMemoryFiles } from "./memory-files.ts";
import { cutText } from "./passages.ts";

interface Taken extends Pick<Message, "sessionId" | "turnId" | "role" | "author" | "parts" | "createdAt"> {
  /** Null on the mark that a rewind leaves. */
  messageId: string | null;
  userId: string;
  roomId: string | null;
  rewound: boolean;
  /** False where the session or the turn has opted out of memory. Only its own session then finds the message. */
  memory: boolean;
}

const maxChars = { message: 500_000, toolOutput: 30_000 };

function itemsOf({ messageId, sessionId, turnId, userId, roomId, role, author, parts, ...rest }: Taken): NewItem[] {
  if (!messageId) return [];
  const speaker = role === "user" && !roomId ? "user" : (author ?? role);
  const said = [
    { label: speaker, text: textOf(parts, "\n").slice(0, maxChars.message) },
    ...partsOf(parts, "tool_result")
      .filter(({ name }) => !readsItems.test(name))
      .map(({ name, output }) => ({ label: name, text: output.slice(0, maxChars.toolOutput) })),
  ];
  return said
    .flatMap(({ label, text }) => cutText(text).map((piece) => `${label}: ${piece}`))
    .map((text, index) => ({
      id: index === 0 ? messageId : derivedId(messageId, index),
      source: "history",
      text,
      userId,
      roomId,
      messageId,
      thread: sessionId,
      sessionId: rest.memory ? null : sessionId,
      occurredAt: rest.createdAt,
      metadata: { sessionId, turnId, messageId, role },
    }));
}

async function indexSome({ sql }: Db, userId: string | null): Promise<Taken[]> {
  const taken = await sql<Taken[]>`select * from take_history(${userId})`;
  if (taken.length === 0) return taken;
  const rewound = new Set(taken.filter((row) => row.rewound).map(({ sessionId }) => sessionId));
  await sql.batch([
    putItems(sql, taken.flatMap(itemsOf)),
    ...[...rewound].map((id) => sql`select hide_rewound(${id})`),
  ]);
  return taken;
}

/** Tools and rewinds are what change files. */
async function syncFilesAfter(backend: Backend, taken: Taken[]): Promise<void> {
  const ids = taken.filter(({ role, rewound }) => role === "tool" || rewound).map(({ sessionId }) => sessionId);
  if (ids.length === 0) return;
  const workspaces = await backend.db.sql<{ id: string; folder: string | null }[]>`
    select id, folder from workspaces where id = any (array(select workspace_id from sessions where id = any (${ids}::uuid[])))`;
  for (const workspace of workspaces) await syncMemoryFiles(backend, workspace);
}

/** Works through the queue for a second or so. One process does at a time, which keeps a session's items in order. */
export async function indexHistory(backend: Backend): Promise<void> {
  const { db } = backend;
  for (const until = Date.now() + 1000; Date.now() < until;) {
    // Without the order, this would read every dead row of the table.
    if ((await db.sql`select from history_queue order by place limit 1`).length === 0) return;
    const taken = await transaction(db, async (tx) => {
      const [turn] = await tx.sql`select where pg_try_advisory_xact_lock(hashtext('perdure.history'))`;
      return turn ? indexSome(tx, null) : [];
    });
    await syncFilesAfter(backend, taken);
    if (taken.length < 200) return;
  }
}

/** Indexes what the user's sessions have said since the last pass, so that a search finds it. */
export async function catchUp(db: Db, userId: string): Promise<void> {
  try {
    for (const until = Date.now() + 3000; Date.now() < until;) {
      if ((await transaction(db, (tx) => indexSome(tx, userId))).length === 0) return;
    }
  } catch (error) {
    log.warn({ err: error }, "the newest messages could not be indexed for a search");
  }
}

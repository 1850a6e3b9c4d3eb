// What a model has written from a forgotten item's words: summaries, a compaction's notes, and saved memories.
import { json, type Sql } from "../../infra/postgres/connect.ts";
import { termsOf } from "../../infra/search/terms.ts";
import { removeItems, shelfOf } from "../../infra/stores/context-items.ts";
import type { Owner } from "../../infra/stores/learnings.ts";
import type { Summary } from "../../schema/prompt.ts";

const wordsOf = (text: string) => new Set(termsOf(text.replace(/\buser\b/gi, "")).words);
const shareOf = (words: Set<string>, note: string) => wordsOf(note).intersection(words).size / words.size;

export const restates = (note: string, text: string): boolean => shareOf(wordsOf(text), note) > 0.5;

/** Leaves out each sentence that has half the words of one of the texts. A summary rewords more than a note does. */
export function without(summary: string, texts: string[]): string {
  const all = texts.map(wordsOf);
  return summary
    .split(/(?<=\n|[.!?] |[。！？])/)
    .map((each) => (all.some((words) => shareOf(words, each) >= 0.5) ? each.replace(/.+/, "") : each))
    .join("");
}

interface Reach {
  texts: string[];
  turnIds: string[];
  /** Where the texts were said or recalled. The caller has locked them. */
  sessionIds: string[];
}

export async function forgetDerived(sql: Sql, owner: Owner, { texts, turnIds, sessionIds }: Reach): Promise<void> {
  const summaries = await sql<{ id: string; summary: Summary }[]>`
    select id, summary from messages where session_id = any (${sessionIds}::uuid[]) and summary is not null`;
  for (const { id, summary } of summaries) {
    const text = without(summary.text, texts);
    if (text !== summary.text)
      await sql`update messages set summary = ${json(sql, { ...summary, text })} where id = ${id}`;
  }
  // This also voids a summary that is being written.
  await sql`update sessions set revision = revision + 1 where id = any (${sessionIds}::uuid[])`;
  await sql`update upkeep set summary = null where id = any (${sessionIds}::uuid[])`;

  const notes = await sql<{ id: string; text: string; flushed: boolean }[]>`
    select id, text, message_id is not null as flushed from context_items
    where source = 'memory' and shelf = ${shelfOf({ userId: owner.userId, roomId: owner.roomId }, "memory")}
      and (source_turns(metadata) ?| ${turnIds}::text[]
        or session_id = any (${sessionIds}::uuid[]) and message_id is not null)`;
  const stale = notes.filter(({ text: note, flushed }) =>
    flushed ? without(note, texts) !== note : texts.some((text) => restates(note, text)),
  );
  // Upkeep's summary of a session has the session's id.
  await removeItems(sql, [...sessionIds, ...stale.map(({ id }) => id)]);
}

import { withoutSecrets } from "../../schema/secrets.ts";
import type { Query, Sql } from "../postgres/connect.ts";

const maxChars = 60;

/** The start of a text as one line, cut between words where it has any. */
export function firstWords(text: string): string {
  const line = withoutSecrets(text.trim().slice(0, 400)).replace(/[\s\p{Cc}]+/gu, " ");
  if (line.length <= maxChars) return line;
  const space = line.lastIndexOf(" ", maxChars);
  return `${line.slice(0, space > maxChars / 2 ? space : maxChars).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Titles a session by its first message, until upkeep has a better one. */
export const titleByFirstWords = (sql: Sql, sessionId: string, text: string): Query =>
  sql`update sessions set auto_title = nullif(${firstWords(text)}, '') where id = ${sessionId} and auto_title is null`;

import { hash } from "node:crypto";
import { source } from "../../schema/context.ts";
import type { LayerTokens, Notes, Recipe, Summary } from "../../schema/prompt.ts";
import { json, type Query, type Sql } from "../postgres/connect.ts";
import { inSight, type Viewer } from "./context-items.ts";

export interface SentPrompt {
  userId: string;
  sessionId: string;
  layers: LayerTokens;
  recipe: Recipe;
  system: object;
  tools: object;
  /** For the last message, when it has none yet. */
  notes?: Notes;
}

export function recordPrompt(sql: Sql, requestId: string, sent: SentPrompt): Query {
  const [system, tools] = [JSON.stringify(sent.system), JSON.stringify(sent.tools)];
  const hashes = {
    system: hash("sha256", sent.sessionId + system, "base64url"),
    tools: hash("sha256", sent.userId + tools, "base64url"),
  };
  return sql`select record_prompt(${requestId}, ${json(sql, sent.layers)}, ${json(sql, { ...sent.recipe, ...hashes })},
    ${system}, ${tools}, ${json(sql, sent.notes)})`;
}

export const readPrompt = <Pieces extends object>(sql: Sql, requestId: string) =>
  sql<({ model: string; layers: LayerTokens; recipe: Recipe | null } & Pieces)[]>`
    select model, layers, recipe, (select content from prompt_pieces where hash = recipe ->> 'system') as system,
      (select content from prompt_pieces where hash = recipe ->> 'tools') as tools
    from model_requests where id = ${requestId}`;

/** Tells every process that what it has read of the session is out of date. */
export const revise = (sql: Sql, sessionId: string): Query =>
  sql`update sessions set revision = revision + 1 where id = ${sessionId}`;

/** The first summary of a message stays. */
export const setSummary = (sql: Sql, messageId: string, summary: Summary): Query =>
  sql`update messages set summary = ${json(sql, summary)} where id = ${messageId} and summary is null`;

export const setNotes = (sql: Sql, messageId: string, notes: Notes): Query =>
  sql`update messages set notes = ${json(sql, notes)} where id = ${messageId}`;

export const versionOf = (text: string): string => hash("md5", text);

/** Those of the items that the viewer can still see. */
export const itemVersions = (sql: Sql, viewer: Viewer, ids: string[]): Query<{ id: string; version: string }> => sql`
  select id, md5(text) as version from (select * from context_items where id = any (${ids}::uuid[]) offset 0) named
  where ${inSight(sql, viewer, source.options)}`;

export const setInstructions = (sql: Sql, messageId: string, instructions: string): Query => sql`
  update turns set options = (coalesce(options::jsonb, '{}') || jsonb_build_object('instructions', ${instructions}::text))::json
  where id = (select turn_id from messages where id = ${messageId})`;

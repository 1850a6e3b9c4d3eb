import { hash } from "node:crypto";
import { json, type Sql } from "../../infra/postgres/connect.ts";
import { audit, type Owner, placeOf, unexpired } from "../../infra/stores/learnings.ts";
import type { Config } from "../../schema/config.ts";
import type { Claim } from "../../schema/learning.ts";
import { type Part, textOf } from "../../schema/message.ts";
import { activate } from "./decide.ts";
import { folded, judge, type Proposal, type Witness } from "./judge.ts";
import { publish } from "./publish.ts";

export type Draft = Omit<Proposal, "quote"> & Owner & { sessionId?: string };

export const keyOf = (text: string): string => hash("sha256", folded(text).replace(/[.。!]$/, ""), "base64url");
export const predicateKey = (predicate: string): string => folded(predicate.replaceAll("_", " "));

export const asClaim = (claim: Claim) =>
  ({ kind: "claim", claim, text: `${claim.subject} ${claim.predicate.replaceAll("_", " ")} ${claim.object}` }) as const;

interface Entered {
  id: string;
  status: string;
  isNew: boolean;
}

/** Finds the item that says the same, or adds a pending one. It expects the place's lock. */
export async function enter(sql: Sql, config: Config, draft: Draft, saidAt = new Date()): Promise<Entered> {
  const { userId, roomId, kind, text, claim, replaces } = draft;
  const key = keyOf(text);
  const isNote = kind === "note";
  const sessionId = (isNote && draft.sessionId) || null;
  const [same] = await sql<Entered[]>`
    select id, status, false as is_new from learnings
    where place = ${placeOf(draft)} and key = ${key} and (claim is null) = ${!claim}::boolean
      and session_id is not distinct from ${sessionId} and status <> 'superseded' and ${unexpired(sql)}`;
  if (same) return same;
  const expiresAt = draft.validTo ?? (isNote ? new Date(saidAt.getTime() + config.learning.noteLifetime) : null);
  const validFrom = draft.validFrom ?? (expiresAt && expiresAt < saidAt ? expiresAt : saidAt);
  const keys = {
    subjectKey: claim && folded(claim.subject),
    predicateKey: claim && predicateKey(claim.predicate),
    objectKey: claim?.objectType && folded(claim.object),
  };
  const row = { userId, roomId, sessionId, kind, text, key, validFrom, expiresAt, ...keys };
  const [added] = await sql<Entered[]>`insert into learnings ${sql(row)} returning id, status, true as is_new`;
  await sql`
    update learnings set claim = ${json(sql, claim)}, replaces = (select id from learnings where id = ${replaces ?? null})
    where id = ${added!.id}`;
  return added!;
}

/** Where a model proposed something. */
export interface Occasion extends Owner, Witness {
  sessionId: string;
  turnId: string;
}

/** The session's own model still reads a forgotten turn, and so can quote it. */
async function quotesForgotten(sql: Sql, sessionId: string, quote: string): Promise<boolean> {
  const messages = await sql<{ parts: Part[] }[]>`
    select parts from messages join forgotten_turns using (turn_id) where session_id = ${sessionId}`;
  return folded(quote) !== "" && messages.some(({ parts }) => folded(textOf(parts, "\n")).includes(folded(quote)));
}

/** Enters a model's proposal by the ledger's rules. Gives its id, unless nothing was stored. */
export async function propose(sql: Sql, config: Config, at: Occasion, proposal: Proposal): Promise<string | undefined> {
  const verdict = judge(proposal, at);
  if (!verdict) return undefined;
  const { doubt, source } = verdict;
  const { userId, turnId } = source ?? at;
  const { roomId, sessionId } = at;
  if ((await sql`select from forgotten_turns where turn_id = ${turnId}`).length > 0) return undefined;
  if (!source && (await quotesForgotten(sql, sessionId, proposal.quote))) return undefined;

  const { id, status, isNew } = await enter(sql, config, { ...proposal, userId, roomId, sessionId }, source?.at);
  if (isNew) {
    await sql`update learnings set reason = ${doubt ?? null} where id = ${id}`;
    await audit(sql, id, "proposed", { reason: doubt });
  }
  if (isNew || source) {
    const evidence = { learningId: id, userId, sessionId, turnId, messageId: source?.messageId, quote: proposal.quote };
    await sql`insert into evidence ${sql(evidence)} on conflict do nothing`;
  }
  if (doubt) return id;
  // Better evidence settles a doubt about the evidence, and no other.
  const settled = await sql`
    select from learnings where id = ${id} and status = 'pending' and kind = ${proposal.kind} and replaces is null
      and decided_by is null and coalesce(reason in ('not_own_words', 'weak_evidence'), true)`;
  if (settled.length > 0) await activate(sql, id);
  else if (status === "active" && proposal.validTo) {
    await sql`update learnings set expires_at = ${proposal.validTo}, curated = false, updated_at = now() where id = ${id}`;
    await publish(sql, [id]);
  }
  return id;
}

import type { Sql } from "../../infra/postgres/connect.ts";
import type { Owner } from "../../infra/stores/learnings.ts";
import type { Config } from "../../schema/config.ts";
import { textOf } from "../../schema/message.ts";
import { redact } from "../learning/judge.ts";
import { conversationFrom, isPersons, secretsOf, type Spoken } from "../learning/witness.ts";
import { contextModeOf } from "../prompt/context-mode.ts";
import { modelFacts } from "../providers/model-facts.ts";
import { backgroundModel, chooseModel, findAgent, findModel, type TurnChoices } from "../routing/models.ts";

export interface UpkeepRow extends Owner {
  sessionId: string;
  /** As Postgres writes it, because a Date has no microseconds. */
  through: string;
  summary: string | null;
  titled: boolean;
  failures: number;
  endedTurns: number;
}

interface EndedTurn extends TurnChoices {
  id: string;
  userId: string;
  endedAt: string;
}

export interface Batch {
  /** The batch reaches to this turn. */
  last: EndedTurn;
  model: string;
  /** How much text the model can be given. */
  maxChars: number;
  turnCount: number;
  messages: Spoken[];
  transcript: { from: string; text: string }[];
}

export const readUpkeep = (sql: Sql, sessionId: string) => sql<UpkeepRow[]>`
  select id as session_id, user_id, case when specialists is not null then id end as room_id, through::text, summary,
    titled, failures, ended_turns
  from upkeep join sessions using (id) where id = ${sessionId}`;

/** At a character a token, which is the worst case, half of the window is left for the prompt and the answer. */
function charsFor(config: Config, ref: string): number {
  const model = findModel(config, ref);
  return Math.min(((model && modelFacts(model).contextWindow) ?? 32_000) / 2, 48_000);
}

function isWanted(config: Config, turn: EndedTurn): boolean {
  const agent = findAgent(config, turn.agent) ?? {};
  return (
    agent.learning !== false &&
    contextModeOf(agent, findModel(config, chooseModel(config, turn))) === "full" &&
    findModel(config, backgroundModel(config, turn))?.provider.protocol !== "demo"
  );
}

const clip = (text: string, max: number) =>
  text.length > max ? `${text.slice(0, max * 0.7)} […] ${text.slice(-max * 0.3)}`.toWellFormed() : text;

/** People's messages and the answers. Tool output, files and specialists' replies are never shown. */
function linesOf(messages: Spoken[], inRoom: boolean, maxChars: number): Batch["transcript"] {
  const secrets = secretsOf(messages);
  const shown = messages.filter((each) => isPersons(each) || (each.role === "assistant" && !each.fromSpecialist));
  const lines = shown.map(({ role, author, parts }) => ({
    from: role === "user" && inRoom ? `user ${author}` : role,
    text: redact(textOf(parts, "\n"), secrets).trim(),
  }));
  const ofPeople = lines.filter(({ from }) => from !== "assistant");
  const answer = lines
    .filter(({ from }) => from === "assistant")
    .map(({ text }) => text)
    .join("\n");
  return [
    ...ofPeople.map(({ from, text }) => ({ from, text: clip(text, (maxChars * 0.5) / ofPeople.length) })),
    { from: "assistant", text: clip(answer, Math.min(maxChars * 0.2, 2000)) },
  ].filter(({ text }) => text.trim() !== "");
}

/** The oldest completed turns that upkeep has not read, as many as fit one call. After failures, fewer. */
export async function gather(sql: Sql, config: Config, row: UpkeepRow): Promise<Batch | undefined> {
  const { sessionId, through, failures } = row;
  const turns = await sql<EndedTurn[]>`
    select t.id, t.user_id, t.agent, t.model, s.model as session_model, routed_model, t.ended_at::text
    from turns t join sessions s on s.id = t.session_id
    where session_id = ${sessionId} and status = 'completed' and ended_at > ${through}::text::timestamptz
      and wants_upkeep(t) and sees_session(t.user_id, s.id)
    order by t.ended_at limit ${Math.max(Math.floor(50 / 4 ** failures), 1)}`;
  if (turns.length === 0) return undefined;
  const wanted = turns.filter((turn) => isWanted(config, turn));
  const model = backgroundModel(config, wanted.at(-1) ?? turns[0]!);
  const maxChars = charsFor(config, model);
  const batch: Batch = { last: turns.at(-1)!, model, maxChars, turnCount: 0, messages: [], transcript: [] };
  const [first] = await sql<{ depth: number | null }[]>`
    select min(depth) as depth from messages
    where session_id = ${sessionId} and turn_id = any (${wanted.map(({ id }) => id)}::uuid[])`;
  if (!first?.depth) return batch;

  const byTurn = Map.groupBy(await conversationFrom(sql, sessionId, first.depth), ({ turnId }) => turnId);
  for (const [index, turn] of wanted.entries()) {
    const messages = byTurn.get(turn.id) ?? [];
    if (messages.length === 0) continue;
    const transcript = [...batch.transcript, ...linesOf(messages, Boolean(row.roomId), maxChars)];
    if (batch.turnCount > 0 && JSON.stringify(transcript).length > maxChars * 0.7) {
      return { ...batch, last: wanted[index - 1]! };
    }
    Object.assign(batch, { transcript, messages: [...batch.messages, ...messages], turnCount: batch.turnCount + 1 });
  }
  return batch;
}

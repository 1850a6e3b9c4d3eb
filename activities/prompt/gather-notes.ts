import type { Backend } from "../../infra/backend.ts";
import { changeSession } from "../../infra/postgres/db.ts";
import { itemVersions, revise, setNotes, versionOf } from "../../infra/stores/prompts.ts";
import type { TurnViewer } from "../../infra/stores/viewers.ts";
import type { ContextMode } from "../../schema/config/context.ts";
import { type ContextHit, referenceTo } from "../../schema/context.ts";
import { type HistoryMessage, textOf } from "../../schema/message.ts";
import type { Notes, Recalled } from "../../schema/prompt.ts";
import { recall } from "../memory/recall.ts";
import { splitHistory } from "./boundaries.ts";
import { clip, tokensOf } from "./count-tokens.ts";
import { timeNote } from "./notes.ts";

type History = readonly HistoryMessage[];

interface Occasion {
  viewer: TurnViewer;
  mode: ContextMode;
  budget?: number;
  /** Whether the agent, the session and the turn allow recall. */
  recalls: boolean;
  /** What else the model is to be told. */
  context: string[];
}

const recalledIn = ({ notes }: HistoryMessage) => (notes ? [...notes.recall, ...notes.learning] : []);

/** The best hits, as many as have room. */
function within(room: number, hits: ContextHit[]): Recalled[] {
  const each = Math.min(Math.floor(room / 2), 400);
  return hits.flatMap((hit) => {
    const words = clip([hit.title, hit.text].filter(Boolean).join(": "), each);
    const text = `(${referenceTo(hit)}, ${new Date(hit.occurredAt).toISOString().slice(0, 10)}) ${words}`;
    return (room -= tokensOf(text)) >= 0 ? [{ id: hit.id, version: versionOf(hit.text), text }] : [];
  });
}

/** Takes out of earlier messages' notes what has since been forgotten, corrected, rejected or has expired. */
async function withdraw({ db }: Backend, viewer: TurnViewer, history: History): Promise<History> {
  const ids = history.flatMap(recalledIn).map(({ id }) => id);
  if (ids.length === 0) return history;
  const versions = new Map((await itemVersions(db.sql, viewer, ids)).map(({ id, version }) => [id, version]));
  const stands = ({ id, version }: Recalled) => versions.get(id) === version;
  const kept = history.map((message) => {
    if (recalledIn(message).every(stands)) return message;
    const notes = message.notes!;
    return {
      ...message,
      notes: { ...notes, recall: notes.recall.filter(stands), learning: notes.learning.filter(stands) },
    };
  });
  const changes = kept.flatMap((each, index) =>
    each === history[index] ? [] : [setNotes(db.sql, each.id, each.notes!)],
  );
  if (changes.length > 0) await changeSession(db, viewer, [...changes, revise(db.sql, viewer.sessionId)]);
  return kept;
}

/**
 * Gives the turn's input its notes, unless it has them. So this does its work once in a turn. `fresh` says that the
 * last message's notes are new, and have yet to be stored.
 */
export async function gatherNotes(backend: Backend, given: History, occasion: Occasion) {
  const { viewer, mode, budget = Infinity } = occasion;
  const { current } = splitHistory(given);
  if (current.at(-1)?.role !== "user" || current.some(({ notes }) => notes)) return { history: given, fresh: false };

  const whole = given.filter(({ isSummary }) => !isSummary);
  const recallBeside = async (history: History) =>
    occasion.recalls && mode !== "minimal"
      ? recall(backend, viewer, {
          text: current
            .map(({ role, parts }) => (role === "user" ? textOf(parts, "\n").slice(0, 2000) : ""))
            .join("\n"),
          exclude: new Set([...whole, ...history.flatMap(recalledIn)].map(({ id }) => id)),
          compacted: whole.length < history.length,
          learning: mode === "full",
        })
      : { memory: [], learning: [] };
  const [history, early] = await Promise.all([withdraw(backend, viewer, given), recallBeside(given)]);
  // An item that was withdrawn because it was corrected can be recalled again.
  const found = history.every((message, index) => message === given[index]) ? early : await recallBeside(history);
  const room = Math.min(budget / 16, mode === "full" ? 1500 : 400);
  const notes: Notes = {
    context: [timeNote(new Date()), ...occasion.context],
    recall: within(room, found.memory),
    learning: within(room / 2, found.learning),
    ...(mode === "minimal" && { minimal: true }),
  };
  return { history: history.with(-1, { ...history.at(-1)!, notes }), fresh: true };
}

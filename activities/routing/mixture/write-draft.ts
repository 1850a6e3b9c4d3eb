import { changeSession } from "../../../infra/postgres/db.ts";
import { patiently } from "../../../infra/postgres/errors.ts";
import { insertDraft, readDrafts } from "../../../infra/stores/drafts.ts";
import { wholeHistory } from "../../../infra/stores/history.ts";
import { turnState } from "../../../infra/stores/turn-state.ts";
import type { HistoryMessage, Part } from "../../../schema/message.ts";
import { hasEnded } from "../../../schema/turn.ts";
import type { DraftRef, Proceed, Superseded } from "../../../schema/workflow.ts";
import type { Dependencies } from "../../dependencies.ts";
import { withoutReasoning } from "../../output/normaliser.ts";
import { budgetOf } from "../../prompt/budget.ts";
import { compilePrompt } from "../../prompt/compile-prompt.ts";
import { withFiles } from "../../prompt/with-files.ts";
import { ModelError } from "../../providers/failure.ts";
import type { Attempt } from "../../long-running.ts";
import { watchTurn } from "../../turn/watch-turn.ts";
import { askModel } from "../ask-model.ts";
import { choiceOf, findAgent, findModel } from "../models.ts";
import { findMixture } from "./find-mixture.ts";

const longestDraft = 20_000;

const task =
  "Write your best answer to the user's last message. You have no tools: where one is needed, say what should be " +
  "done. Another model will read your answer and write the final one.";

/** Some providers refuse tool calls in a request that offers no tools, so members read them as words. */
function inWords({ role, parts, ...message }: HistoryMessage): HistoryMessage {
  const words = (part: Part): Part => {
    if (part.type === "tool_call")
      return { type: "text", text: `[Called ${part.name}: ${JSON.stringify(part.input)}]` };
    return part.type === "tool_result" ? { type: "text", text: `[Result of ${part.name}: ${part.output}]` } : part;
  };
  return { ...message, role: role === "tool" ? "user" : role, model: null, notes: null, parts: parts.map(words) };
}

/** Asks one member of a mixture, once, and stores its draft or the reason why there is none. */
export async function writeDraft(
  deps: Dependencies,
  ref: DraftRef,
  { shutdown }: Attempt,
): Promise<Proceed | Superseded> {
  const { db } = deps;
  const { sql } = db;
  const { sessionId, turnId, member, model } = ref;
  using watch = watchTurn(db, ref);
  const read = deps.readHistory(sql, sessionId);
  const [[state], rows, drafts] = await changeSession(db, ref, [
    turnState(sql, ref),
    read.query,
    readDrafts(sql, turnId),
  ]);
  const config = deps.config.current;
  const mixture = state && findMixture(config, choiceOf(config, state));
  const resolved = findModel(config, model);
  if (!mixture || !resolved || hasEnded(state.status) || drafts.some((draft) => draft.member === member))
    return { kind: "proceed" };

  const system = [findAgent(config, state.agent)?.instructions, task].filter(Boolean).join("\n\n");
  const { budget } = budgetOf(resolved);
  const history = (await wholeHistory(sql, read.history(rows, state.headId))).map(inWords);
  const layers = { runtime: system, files: "", instructions: "" };
  const { prompt } = compilePrompt({ model, system: layers, tools: [], history, mode: "full", budget });
  const request = await withFiles(sql, resolved, prompt, budget);
  const ended = watch.abortWhen(() => false);
  const late = new AbortController();
  using _deadline = setTimeout(
    () => late.abort(new ModelError("timeout", "The draft came too late.")),
    mixture.timeout,
  );
  const question = { purpose: "draft", userId: state.userId, sessionId, turnId, model, request };
  let outcome;
  try {
    const answer = await askModel(deps, { ...question, signal: AbortSignal.any([ended, shutdown, late.signal]) });
    const text = withoutReasoning(answer.text).slice(0, longestDraft).toWellFormed();
    outcome = text.trim() ? { text, reason: null } : { text: null, reason: "server_error" };
  } catch (error) {
    if (ended.aborted) return { kind: "proceed" };
    if (shutdown.aborted) return { kind: "superseded" };
    if (!(error instanceof ModelError)) throw error;
    outcome = { text: null, reason: error.reason };
  }
  await patiently(() => insertDraft(sql, turnId, { member, model, ...outcome }));
  return { kind: "proceed" };
}

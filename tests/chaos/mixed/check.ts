// Compares what clients, the model and the tools saw with the promises. It reads no table and imports no product code.
import { isDeepStrictEqual } from "node:util";
import { ofType, shownText } from "../../support/client.ts";
import { answerOf, plans, remark } from "./world.ts";

const repeatable = ["look", "charge"];
const withoutTime = (events) => events.map(({ at: _at, ...event }) => event);

/** Promise 3, and the order of promise 1. `replay` is the same stream, read afresh once all is quiet. */
function* checkSession({ id, events, sent, steers }, replay) {
  if (events.some((event, index) => event.id !== index + 1)) yield `${id}: an event was lost or repeated`;
  if (!isDeepStrictEqual(withoutTime(events), replay.slice(0, events.length))) yield `${id}: the log has changed`;

  let [active, text] = [undefined, ""];
  for (const event of replay) {
    if (event.type === "turn.started" && active) yield `${id}: two turns were active at once`;
    if (event.type === "turn.started") active = event.turnId;
    if (/^(text|step|tool)\.|^turn\.ended/.test(event.type) && event.turnId !== active) {
      yield `${id}: ${event.type} came outside its turn`;
    }
    if (event.type === "turn.ended") active = undefined;
    if (event.type === "text.delta") text += event.text;
    if (event.type === "step.finished" && event.text !== text) yield `${id}: a step's deltas are not its text`;
    if (event.type === "step.finished") text = "";
  }
  const turnsOf = (type) => ofType(replay, type).map(({ turnId }) => turnId);
  if (!isDeepStrictEqual(turnsOf("turn.ended"), turnsOf("turn.queued"))) yield `${id}: turns are stuck or out of order`;
  const accepted = sent.map(({ turnId }) => turnId);
  if (
    !isDeepStrictEqual(
      turnsOf("turn.ended").filter((turnId) => accepted.includes(turnId)),
      accepted,
    )
  ) {
    yield `${id}: accepted input did not end once and in order`;
  }
  for (const steer of steers) {
    if (replay.filter(({ messageId }) => messageId === steer).length !== 1)
      yield `${id}: a steer was not taken up once`;
  }
}

/** Promises 1 and 2. `isLate` says that a thawed process may have sent, at this time, what it had begun before. */
function* checkJob(job, events, { requests, toolRuns }, isLate) {
  const [end] = ofType(events, "turn.ended");
  if (end?.status !== "completed") return yield `${job.id} is ${end?.status ?? "stuck"}: ${end?.error?.message}`;
  if (shownText(events).replace(remark, "") !== answerOf(job)) yield `${job.id} showed "${shownText(events)}"`;

  const results = ofType(events, "tool.finished");
  if (
    !isDeepStrictEqual(
      results.map(({ name }) => name),
      plans[job.kind],
    )
  )
    yield `${job.id} made other calls than its model`;
  for (const [step, { name, status, output, at }] of results.entries()) {
    const runs = toolRuns.filter(({ key }) => key === `${job.id}/${step}`);
    const what = `${job.id}: ${name}, which ran ${runs.length} times and is ${status},`;
    const allowed = job.decision === "deny" ? ["denied"] : repeatable.includes(name) ? ["ok"] : ["ok", "unknown"];
    if (!allowed.includes(status)) yield `${what} ended wrongly: ${output}`;
    if (runs.length > 1 && !repeatable.includes(name)) yield `${what} was repeated`;
    if (new Set(runs.map((run) => run.idempotencyKey)).size > 1) yield `${what} changed its key`;
    if (status === "ok" && runs.length === 0) yield `${what} was lost`;
    if (runs.some((run) => job.decision === "deny" || run.at < job.decidedAt)) yield `${what} was not allowed`;
    if (runs.some((run) => run.at > at && !isLate(run.at))) yield `${what} ran after it had finished`;
    if (requests.some(({ outputs }) => step < outputs.length && outputs[step] !== output)) {
      yield `${what} gave the model another result`;
    }
  }
  const finishedAt = [...ofType(events, "tool.started"), end].map(({ at }) => at);
  if (requests.some(({ step, at }) => at > finishedAt[step] && !isLate(at)))
    yield `${job.id}: a finished step ran again`;
}

function* checkBatch({ id, status, session, first, last }, requestsOf) {
  if (status !== "completed") yield `batch ${id} is ${status}`;
  if (ofType(session.replay, "turn.queued").length !== 1) yield `batch ${id} did not call back once`;
  const answering = (job) => requestsOf(job).find(({ step }) => step === plans[job.kind].length)?.at;
  if (!first.every((job) => answering(job) < requestsOf(last)[0]?.at)) yield `batch ${id} ran a task too early`;
}

/** Telegram cannot tell a repeated send from a new one, so a sender that is cut off may show a message once more. */
function* checkChat({ job, texts, from, to }, toolRuns, harms) {
  const cuts = harms.filter((harm) => !harm.name.endsWith("API") && harm.to + 5000 > from && harm.from < to);
  const shown = texts();
  if (shown.at(-1) !== answerOf(job) || !shown.every((text) => answerOf(job).startsWith(text))) {
    yield `${job.id} was shown as ${JSON.stringify(shown)}`;
  }
  if (shown.length > 1 + cuts.length) yield `${job.id} was answered ${shown.length} times`;
  if (toolRuns.filter(({ tool }) => tool === "save").length > 1) yield `${job.id} ran twice`;
}

/** Gives a line for each thing that was lost, repeated, reordered or stuck. */
export async function check({ notes, world, harms, readAfresh }) {
  const [requests, toolRuns] = [world.requests, world.toolRuns].map((seen) => Map.groupBy(seen, ({ id }) => id));
  const requestsOf = (job) => requests.get(job.id) ?? [];
  const isLate = (at) => harms.some(({ name, to }) => name === "freeze a worker" && at >= to && at < to + 3000);
  const problems = notes.chats.flatMap((chat) => [...checkChat(chat, toolRuns.get(chat.job.id) ?? [], harms)]);

  for (const session of notes.sessions) {
    session.replay = await readAfresh(session);
    problems.push(...checkSession(session, session.replay));
    for (const job of session.sent) {
      const events = session.events.filter(({ turnId }) => turnId === job.turnId);
      problems.push(
        ...checkJob(job, events, { requests: requestsOf(job), toolRuns: toolRuns.get(job.id) ?? [] }, isLate),
      );
    }
  }
  for (const batch of notes.batches) problems.push(...checkBatch(batch, requestsOf));
  for (const { id, runs } of notes.automations) {
    if ((await runs()).length !== 1) problems.push(`automation ${id} did not run once`);
  }
  return problems;
}

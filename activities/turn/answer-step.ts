import type { StepWriter } from "../../infra/event-log/delta-writer.ts";
import { refusals } from "../../infra/stores/file-verdicts.ts";
import type { Dependencies } from "../dependencies.ts";
import { startsInReasoning } from "../output/starts-in-reasoning.ts";
import { stopAt } from "../output/stop-at.ts";
import { withoutRefusedFiles } from "../prompt/refused-files.ts";
import { ModelError } from "../providers/failure.ts";
import type { ModelEvent } from "../providers/provider.ts";
import { planCall } from "../tools/plan-calls.ts";
import type { MeteredCall } from "../usage/metered-call.ts";
import { Answer } from "./answer.ts";
import { prepareStep, type Step } from "./prepare-step.ts";
import { releaseText, schemaOf, withoutText } from "./structured-step.ts";

const pauseMs = 150;

interface Means {
  call: MeteredCall;
  writer: StepWriter;
  steered: AbortSignal;
}

/** Calls the model, shows its text, and gives what is to be committed. Throws a ModelError when that is no answer. */
export async function answerStep(deps: Dependencies, step: Step, { call, writer, steered }: Means) {
  const { state, spent, signal } = step;
  const { modelIdleTimeout: idleMs, modelStreamTimeout: totalMs } = step.config.limits;
  const { request: whole, sent, tools, invoked } = await prepareStep(deps, step);
  call.prompt = sent;
  const asked = { sessionId: step.attempt.sessionId, model: step.model.ref };
  const { request, hasUntried } = await withoutRefusedFiles(deps.db.sql, asked, whole);
  const schema = schemaOf(step);
  const reading = { tools: [...tools.values()], startsInReasoning: startsInReasoning(step.model), json: !!schema };
  const { stop, oneCall } = state.options ?? {};
  const screen = schema || request.mustCall ? withoutText(writer) : writer;
  const answer = new Answer(step.shown, screen, { ...reading, refusesBlank: !spent, oneCall });
  const add = (event: ModelEvent) => answer.add(event);
  const take = stop ? stopAt(stop, add) : add;
  using quiet = setTimeout(() => answer.pause(), pauseMs);
  try {
    if (invoked && !spent) for (const event of invoked) answer.add(event);
    else await call.run(request, { signal, idleMs, totalMs }, (event) => (quiet.refresh(), take(event)));
    if (request.mustCall && answer.calls.length === 0) {
      throw new ModelError("invalid_output", "The model did not call a tool, as tool_choice demands.");
    }
    if (!spent && answer.calls.length === 0 && answer.text.trim() === "") {
      throw new ModelError("server_error", "The model's answer was empty.");
    }
  } catch (error) {
    answer.breakOff();
    if (error instanceof ModelError) error.amendable = hasUntried && refusals.includes(error.reason);
    // A steer is no failure: the text so far becomes the step, and the next one takes the steer up.
    if (error instanceof ModelError || !steered.aborted) throw error;
  }

  const withCalls = answer.finish !== undefined && !spent;
  const said = request.mustCall
    ? { text: "", parts: answer.parts({ withCalls }).filter(({ type }) => withCalls && type !== "text") }
    : schema
      ? await releaseText(answer, schema, writer)
      : { text: answer.text, parts: answer.parts({ withCalls }) };
  const circumstances = { backend: deps, state, tools, unknownFingerprints: step.unknownFingerprints };
  const calls = await Promise.all((withCalls ? answer.calls : []).map((each) => planCall(each, circumstances)));
  return {
    ...said,
    model: step.model.ref,
    usage: answer.finish?.usage ?? null,
    calls,
    spent,
    whole: answer.finish !== undefined,
  };
}

// Runs the config's tools, one call at a time, so that a call that blocks holds up no other.
import { AsyncLocalStorage } from "node:async_hooks";
import { inspect } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import type { z } from "zod";
import { type ConfigSnapshot, importConfig } from "../../../infra/config/import-config.ts";
import type { CallResult } from "../../../infra/stores/tool-calls.ts";
import type { ToolContext, ToolInput } from "../../../schema/config.ts";
import { describeIssues } from "../../../schema/refusal.ts";
import { asOutput, invalidInput } from "../tool.ts";

/** Without a context, the input is only checked. */
export type Job = { name: string; input: unknown; context?: Omit<ToolContext, "signal"> };
/** Whoever first sets `taken` from 0 has the job: the thread to run it, or the pool to give it to another. */
export type ToThread = { job: Job; taken: Int32Array } | "abort";
export type FromThread = "ready" | { result: CallResult; threw?: boolean; broken?: boolean } | { stray: string };

const send = (message: FromThread) => parentPort!.postMessage(message);
const { tools } = (await importConfig(workerData as ConfigSnapshot)) as { tools: Record<string, ToolInput> };
const owner = new AsyncLocalStorage<AbortController>();
let running: AbortController | undefined;

const describe = (thrown: unknown) =>
  typeof thrown === "string" || thrown instanceof Error ? String(thrown) : inspect(thrown);

async function validate(schema: ToolInput["input"], value: unknown): Promise<{ value: unknown } | { problem: string }> {
  if (!schema) return { value };
  if ("safeParseAsync" in schema) {
    const parsed = await (schema as z.ZodType).safeParseAsync(value);
    return parsed.success ? { value: parsed.data } : { problem: describeIssues(parsed.error.issues) };
  }
  const { Validator } = await import("@cfworker/json-schema");
  const { valid, errors } = new Validator(structuredClone(schema), "2020-12").validate(value);
  return valid ? { value } : { problem: errors.map((each) => `${each.instanceLocation}: ${each.error}`).join(" ") };
}

async function run({ name, input, context }: Job, signal: AbortSignal): Promise<CallResult> {
  const tool = tools[name]!;
  const checked = await validate(tool.input, input);
  if ("problem" in checked)
    return context ? invalidInput(checked.problem) : { status: "error", output: checked.problem };
  const value = context && (await tool.execute(checked.value as never, { ...context, signal }));
  return { status: "ok", output: asOutput(value) };
}

// A throw from a timer or a forgotten promise belongs to the call that set it off, which may be long over.
process.on("uncaughtException", (error) => {
  if (!running || owner.getStore() !== running) return send({ stray: error?.stack ?? String(error) });
  running = undefined;
  send({ result: { status: "unknown", output: `it threw outside its promise (${describe(error)})` }, broken: true });
});

parentPort!.on("message", (message: ToThread) => {
  if (message === "abort") return running?.abort();
  if (Atomics.compareExchange(message.taken, 0, 0, 1) !== 0) return send("ready");
  const call = (running = new AbortController());
  const finish = (reply: FromThread) => {
    if (running !== call) return;
    running = undefined;
    send(reply);
  };
  owner.run(call, run, message.job, call.signal).then(
    (result) => finish({ result }),
    (error: unknown) => finish({ result: { status: "error", output: describe(error) }, threw: true }),
  );
});
send("ready");

// Runs the config's tools, one call at a time, so that a call that blocks holds up no other.
import { AsyncLocalStorage } from "node:async_hooks";
import { parentPort, workerData } from "node:worker_threads";
import type { z } from "zod";
import { type ConfigSnapshot, importConfig } from "../../../infra/config/import-config.ts";
import type { CallResult } from "../../../infra/stores/tool-calls.ts";
import type { ToolContext, ToolInput } from "../../../schema/config.ts";
import { describeIssues } from "../../../schema/refusal.ts";
import { asOutput, invalidInput } from "../tool.ts";

/** Without a context, the input is only checked. */
export type Job = { name: string; input: unknown; context?: Omit<ToolContext, "signal"> };
export type ToThread = Job | "abort";
export type FromThread = "ready" | { result: CallResult; broken?: boolean } | { stray: string };

const send = (message: FromThread) => parentPort!.postMessage(message);
const { tools } = (await importConfig(workerData as ConfigSnapshot)) as { tools: Record<string, ToolInput> };
const owner = new AsyncLocalStorage<AbortController>();
let running: AbortController | undefined;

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
  try {
    const tool = tools[name]!;
    const checked = await validate(tool.input, input);
    if ("problem" in checked)
      return context ? invalidInput(checked.problem) : { status: "error", output: checked.problem };
    const value = context && (await tool.execute(checked.value as never, { ...context, signal }));
    return { status: "ok", output: asOutput(value) };
  } catch (error) {
    return { status: "error", output: String(error) };
  }
}

// A throw from a timer or a forgotten promise belongs to the call that set it off, which may be long over.
process.on("uncaughtException", (error) => {
  if (!running || owner.getStore() !== running) return send({ stray: error?.stack ?? String(error) });
  running = undefined;
  send({ result: { status: "unknown", output: `it threw outside its promise (${String(error)})` }, broken: true });
});

parentPort!.on("message", (message: ToThread) => {
  if (message === "abort") return running?.abort();
  const call = (running = new AbortController());
  void owner.run(call, run, message, call.signal).then((result) => {
    if (running !== call) return;
    running = undefined;
    send({ result });
  });
});
send("ready");

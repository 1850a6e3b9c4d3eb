import { randomUUID } from "node:crypto";
import { ModelError } from "../../providers/failure.ts";
import type { ModelRequest } from "../../providers/provider.ts";
import { streamModel } from "../../providers/stream-model.ts";
import type { Driver } from "../driver.ts";
import { type Item, readInput } from "./read-input.ts";

function read(body: Buffer, ours: ModelRequest): ModelRequest {
  try {
    return readInput((JSON.parse(body.toString()) as { input: Item[] }).input, ours);
  } catch (error) {
    throw new ModelError("engine_failed", `The engine failed. ${(error as Error).message}`);
  }
}

/** Answers Codex in the Responses protocol, from a provider of any protocol. */
export const proxy: Driver["exchange"] = async function* ({ body, response }, provider, ours, options) {
  const request = read(body, ours);
  const send = (type: string, fields: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  let text = "";
  const calls: Item[] = [];
  for await (const event of streamModel(provider, request, options)) {
    if (event.type === "text") text += event.delta;
    if (event.type !== "tool_call") {
      yield event;
      continue;
    }
    // Some providers give no ids, and some repeat them.
    const id = `call_${randomUUID().replaceAll("-", "")}`;
    calls.push({ type: "function_call", call_id: id, name: event.name, arguments: event.arguments || "{}" });
    yield { ...event, engineId: id };
  }
  const said = text.trim() ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : [];
  for (const item of [...said, ...calls]) send("response.output_item.done", { item });
  send("response.completed", { response: { id: `resp_${randomUUID()}` } });
};

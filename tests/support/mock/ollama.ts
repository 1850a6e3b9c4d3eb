import { firstFault } from "./rules.ts";

const line = (fields, rest = {}) =>
  `${JSON.stringify({ message: { role: "assistant", content: "", ...fields }, done: false, ...rest })}\n`;

export const ollama = {
  matches: (url) => url.endsWith("/api/chat"),
  contentType: "application/x-ndjson",
  read: (body) => ({
    model: body.model,
    system: body.messages.find(({ role }) => role === "system")?.content,
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    mayCallTools: Boolean(body.tools),
    fault: firstFault(
      // The real server accepts this, and then drops history without a word.
      (!body.options?.num_ctx || body.truncate !== false) && "num_ctx and truncate must be set",
      body.messages.map(({ content, images = [], tool_calls = [] }) => [
        typeof content !== "string" && "content must be a string",
        images.some((image) => !/^[\w+/]+=*$/.test(image) || image.startsWith(btoa("%PD"))) && "invalid image",
        tool_calls.some((call) => typeof call.function.arguments !== "object") && "arguments must be an object",
      ]),
    ),
    messages: body.messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content, tool_calls = [], tool_call_id }) => ({
        role,
        text: role === "tool" ? "" : content,
        calls: tool_calls.map(({ id, function: call }) => ({ id, name: call.name, input: call.arguments })),
        results: role === "tool" ? [{ id: tool_call_id, output: content }] : [],
        signatures: [],
      })),
    files: body.messages.flatMap(({ images = [] }) => images.map((data) => ({ data }))),
  }),
  error: (_status, error) => ({ error }),
  writer: () => ({
    start: () => "",
    text: (content) => line({ content }),
    reasoning: (thinking) => line({ thinking }),
    call: (id, name, args) => line({ tool_calls: [{ id, function: { name, arguments: JSON.parse(args) } }] }),
    end: (cutOff) =>
      line({}, { done: true, done_reason: cutOff ? "length" : "stop", prompt_eval_count: 10, eval_count: 5 }),
  }),
};

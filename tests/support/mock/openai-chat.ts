import { badIds, badNames, badToolSchema, firstFault, fromDataUrl, notStrict, unknownFields } from "./rules.ts";

const data = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

const partsOf = ({ content }) => (Array.isArray(content) ? content : [{ text: content }]);

function findFault({ messages, tools, ...body }) {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const functions = tools?.map((tool) => tool.function) ?? [];
  const format = body.response_format?.json_schema;
  return firstFault(
    unknownFields(
      body,
      "model tool_choice max_tokens max_completion_tokens reasoning_effort temperature top_p seed response_format stream stream_options prompt_cache_key",
    ),
    /^(gpt-5|o\d)/.test(body.model) && body.max_tokens && "max_tokens is not supported with this model",
    (tools?.length === 0 || (body.tool_choice && !tools)) && "tools must not be empty",
    messages.some(
      (message) => message.role !== "user" && partsOf(message).some((part) => part.image_url ?? part.file),
    ) && "only the user may send files",
    badNames([...functions, ...calls.map((call) => call.function)].map(({ name }) => name)),
    badIds(
      calls.map(({ id }) => id),
      40,
    ),
    functions.map(({ parameters, strict }) => [
      badToolSchema(parameters),
      strict && notStrict(parameters, { requireAll: true }),
    ]),
    format?.strict && notStrict(format.schema, { requireAll: true }),
  );
}

export const openaiChat = {
  matches: (url) => url.endsWith("/chat/completions"),
  read: (body) => ({
    model: body.model,
    system: body.messages.find(({ role }) => role === "system")?.content,
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    mayCallTools: body.tool_choice !== "none",
    fault: findFault(body),
    files: body.messages
      .flatMap(partsOf)
      .flatMap((part) => part.image_url?.url ?? part.file?.file_data ?? [])
      .map(fromDataUrl),
    messages: body.messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content, tool_calls = [], tool_call_id }) => ({
        role,
        text:
          role === "tool"
            ? ""
            : partsOf({ content })
                .flatMap(({ text }) => text ?? [])
                .join("\n\n"),
        calls: tool_calls.map(({ id, function: call }) => ({ id, name: call.name, input: JSON.parse(call.arguments) })),
        results: role === "tool" ? [{ id: tool_call_id, output: content }] : [],
        signatures: [],
      })),
  }),
  error: (code, message) => ({ error: { code, message } }),
  writer() {
    let calls = 0;
    return {
      start: () => data({ role: "assistant" }),
      text: (content) => data({ content }),
      reasoning: (reasoning_content) => data({ reasoning_content }),
      call: (id, name, args) =>
        data({ tool_calls: [{ index: calls, id, type: "function", function: { name, arguments: "" } }] }) +
        data({ tool_calls: [{ index: calls++, function: { arguments: args } }] }),
      end: (cutOff, cached) =>
        data({}, cutOff ? "length" : calls > 0 ? "tool_calls" : "stop") +
        `data: ${JSON.stringify({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15, prompt_tokens_details: cached && { cached_tokens: cached.read, cache_write_tokens: cached.written } } })}\n\ndata: [DONE]\n\n`,
    };
  },
};

const data = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export const openaiChat = {
  matches: (url) => url.endsWith("/chat/completions"),
  read: (body) => ({
    model: body.model,
    system: body.messages.find(({ role }) => role === "system")?.content,
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    mayCallTools: body.tool_choice !== "none",
    messages: body.messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content, tool_calls = [], tool_call_id }) => ({
        role,
        text: role === "tool" ? "" : (content ?? ""),
        calls: tool_calls.map(({ id, function: call }) => ({ id, name: call.name, input: JSON.parse(call.arguments) })),
        results: role === "tool" ? [{ id: tool_call_id, output: content }] : [],
        signatures: [],
      })),
  }),
  writer() {
    let calls = 0;
    return {
      start: () => data({ role: "assistant" }),
      text: (content) => data({ content }),
      reasoning: (reasoning_content) => data({ reasoning_content }),
      call: (id, name, args) =>
        data({ tool_calls: [{ index: calls, id, type: "function", function: { name, arguments: "" } }] }) +
        data({ tool_calls: [{ index: calls++, function: { arguments: args } }] }),
      end: (cutOff) =>
        data({}, cutOff ? "length" : calls > 0 ? "tool_calls" : "stop") +
        `data: ${JSON.stringify({ choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } })}\n\ndata: [DONE]\n\n`,
    };
  },
};

const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const ofType = (blocks, type) => blocks.filter((block) => block.type === type);

export const anthropic = {
  matches: (url) => url.endsWith("/v1/messages"),
  read: (body) => ({
    model: body.model,
    system: body.system,
    tools: body.tools?.map(({ name }) => name) ?? [],
    mayCallTools: body.tool_choice?.type !== "none",
    fault: body.messages.some(({ content }) => ofType(content, "text").some(({ text }) => text.trim() === ""))
      ? "text content blocks must be non-empty"
      : undefined,
    messages: body.messages.map(({ role, content }) => ({
      role: ofType(content, "tool_result").length > 0 ? "tool" : role,
      text: ofType(content, "text")
        .map(({ text }) => text)
        .join(""),
      calls: ofType(content, "tool_use").map(({ id, name, input }) => ({ id, name, input })),
      results: ofType(content, "tool_result").map((block) => ({ id: block.tool_use_id, output: block.content })),
      signatures: ofType(content, "thinking").map(({ signature }) => signature),
    })),
  }),
  writer(signature) {
    let index = -1;
    let open;
    let called = false;
    const close = () => (open ? event("content_block_stop", { index }) : "");
    const begin = (content_block) => {
      const closing = close();
      open = content_block.type;
      return closing + event("content_block_start", { index: ++index, content_block });
    };
    const delta = (fields) => event("content_block_delta", { index, delta: fields });
    return {
      start: () => event("message_start", { message: { content: [], usage: { input_tokens: 10, output_tokens: 1 } } }),
      text: (text) => (open === "text" ? "" : begin({ type: "text", text: "" })) + delta({ type: "text_delta", text }),
      reasoning: (thinking) =>
        begin({ type: "thinking", thinking: "" }) +
        delta({ type: "thinking_delta", thinking }) +
        delta({ type: "signature_delta", signature }),
      call(id, name, partial_json) {
        called = true;
        return begin({ type: "tool_use", id, name, input: {} }) + delta({ type: "input_json_delta", partial_json });
      },
      end: (cutOff) =>
        close() +
        event("message_delta", {
          delta: { stop_reason: cutOff ? "max_tokens" : called ? "tool_use" : "end_turn" },
          usage: { output_tokens: 5 },
        }) +
        event("message_stop"),
    };
  },
};

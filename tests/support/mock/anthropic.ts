import {
  badIds,
  badNames,
  badThinking,
  badToolSchema,
  firstFault,
  notStrict,
  sse as event,
  unknownFields,
} from "./rules.ts";

const ofType = (blocks, type) => blocks.filter((block) => block.type === type);

const kindOf = ({ type }) => (type.endsWith("thinking") ? "thinking" : type === "tool_use" ? "call" : "other");

function findFault({ messages, tools = [], ...body }) {
  const blocks = messages.flatMap(({ content }) => content);
  const calls = ofType(blocks, "tool_use");
  return firstFault(
    unknownFields(body, "model max_tokens system tool_choice thinking temperature top_p output_config stream"),
    [...tools, ...(body.system ?? []), ...blocks].filter((each) => each.cache_control).length > 4 &&
      "at most 4 blocks may have cache_control",
    !body.max_tokens && "max_tokens is required",
    body.temperature > 1 && "temperature is at most 1",
    ofType(blocks, "text").some(({ text }) => text.trim() === "") && "text content blocks must be non-empty",
    ofType(blocks, "image").some(({ source }) => !/^image\/(png|jpeg|gif|webp)$/.test(source.media_type)) &&
      "invalid media_type",
    badNames([...tools, ...calls].map(({ name }) => name)),
    badIds(
      calls.map(({ id }) => id),
      64,
    ),
    tools.map(({ input_schema: schema, strict }) => [
      badToolSchema(schema),
      strict && notStrict(schema, { requireAll: false }),
    ]),
    body.output_config?.format && notStrict(body.output_config.format.schema, { requireAll: false }),
    badThinking({
      thinking: body.thinking,
      maxTokens: body.max_tokens,
      temperature: body.temperature,
      blocks: messages.filter(({ role }) => role === "assistant").map(({ content }) => content.map(kindOf)),
    }),
  );
}

export const anthropic = {
  matches: (url) => url.endsWith("/v1/messages"),
  read: (body) => ({
    model: body.model,
    system: body.system?.[0].text,
    tools: body.tools?.map(({ name }) => name) ?? [],
    mayCallTools: body.tool_choice?.type !== "none",
    fault: findFault(body),
    files: body.messages.flatMap(({ content }) =>
      content.flatMap(({ source }) => (source ? [{ mediaType: source.media_type, data: source.data }] : [])),
    ),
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
  error: (_status, message) => ({ type: "error", error: { type: "error", message } }),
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
      end: (cutOff, cached) =>
        close() +
        event("message_delta", {
          delta: { stop_reason: cutOff ? "max_tokens" : called ? "tool_use" : "end_turn" },
          usage: {
            output_tokens: 5,
            ...(cached && {
              input_tokens: 10 - cached.read - cached.written,
              cache_read_input_tokens: cached.read,
              cache_creation_input_tokens: cached.written,
            }),
          },
        }) +
        event("message_stop"),
    };
  },
};

import { badIds, badNames, badToolSchema, firstFault, fromDataUrl, notStrict, sse, unknownFields } from "./rules.ts";

const partsOf = ({ content = [] }) => (typeof content === "string" ? [{ text: content }] : content);

function toMessages(input) {
  const messages = [];
  for (const item of input) {
    const role = item.type === "function_call_output" ? "tool" : (item.role ?? "assistant");
    if (role !== "assistant" || messages.at(-1)?.role !== role)
      messages.push({ role, text: "", calls: [], results: [], signatures: [] });
    const message = messages.at(-1);
    if (item.type === "message")
      message.text += partsOf(item)
        .flatMap(({ text }) => text ?? [])
        .join(role === "user" ? "\n\n" : "");
    if (item.encrypted_content) message.signatures.push(item.encrypted_content);
    if (item.type === "function_call")
      message.calls.push({ id: item.call_id, name: item.name, input: JSON.parse(item.arguments) });
    if (role === "tool") message.results.push({ id: item.call_id, output: item.output });
  }
  return messages;
}

function findFault({ input, tools = [], ...body }) {
  const ids = input.flatMap(({ id }) => id ?? []);
  return firstFault(
    unknownFields(
      body,
      "model instructions tool_choice max_output_tokens temperature top_p text include reasoning store stream prompt_cache_key",
    ),
    body.max_output_tokens < 16 && "max_output_tokens is below the minimum",
    new Set(ids).size < ids.length && "duplicate item id",
    badNames([...tools, ...input].flatMap(({ name }) => name ?? [])),
    badIds(
      input.flatMap(({ call_id }) => call_id ?? []),
      64,
    ),
    tools.map(({ parameters, strict }) => [
      badToolSchema(parameters),
      strict && notStrict(parameters, { requireAll: true }),
    ]),
    body.text?.format.strict && notStrict(body.text.format.schema, { requireAll: true }),
    input.map((item, index) => [
      item.type === "reasoning" && !item.encrypted_content && "item not found: nothing is stored",
      item.type === "reasoning" &&
        !input[index + 1]?.id &&
        "reasoning was provided without its required following item",
      item.type === "function_call" &&
        item.id &&
        !input[index - 1].id &&
        "a call was provided without its reasoning item",
    ]),
  );
}

let written = 0;

export const openaiResponses = {
  matches: (url) => url.endsWith("/responses"),
  read: (body) => ({
    model: body.model,
    system: body.instructions,
    tools: body.tools?.map(({ name }) => name) ?? [],
    mayCallTools: body.tool_choice !== "none",
    fault: findFault(body),
    messages: toMessages(body.input),
    files: body.input
      .flatMap(partsOf)
      .flatMap((part) => part.image_url ?? part.file_data ?? [])
      .map(fromDataUrl),
  }),
  error: (_status, message) => ({ error: { message, type: "error", code: null } }),
  writer(encrypted_content) {
    let output_index = -1;
    let open;
    const close = () => (open ? sse("response.output_item.done", { output_index, item: open }) : "");
    function begin(prefix, item) {
      const closing = close();
      open = { id: `${prefix}_${written++}`, ...item };
      return (
        closing +
        sse("response.output_item.added", { output_index: ++output_index, item: { id: open.id, type: item.type } })
      );
    }
    const delta = (kind, text) => sse(`response.${kind}.delta`, { output_index, delta: text });
    return {
      start: () => sse("response.created", { response: { status: "in_progress" } }),
      text(text) {
        const beginning =
          open?.type === "message"
            ? ""
            : begin("msg", { type: "message", content: [{ type: "output_text", text: "" }] });
        open.content[0].text += text;
        return beginning + delta("output_text", text);
      },
      reasoning: (text) =>
        begin("rs", { type: "reasoning", summary: [{ type: "summary_text", text }], encrypted_content }) +
        delta("reasoning_summary_text", text),
      call: (call_id, name, args) =>
        begin("fc", { type: "function_call", call_id, name, arguments: args }) + delta("function_call_arguments", args),
      end(cutOff, cached) {
        const status = cutOff ? "incomplete" : "completed";
        const details = cached && { cached_tokens: cached.read, cache_write_tokens: cached.written };
        const usage = { input_tokens: 10, output_tokens: 5, input_tokens_details: details };
        return (
          close() +
          sse(`response.${status}`, {
            response: { status, incomplete_details: cutOff ? { reason: "max_output_tokens" } : null, usage },
          })
        );
      },
    };
  },
};

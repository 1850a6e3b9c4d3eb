import { crc32 } from "node:zlib";
import { badIds, badNames, badThinking, badToolSchema, firstFault, notStrict, unknownFields } from "./rules.ts";

const bytes = (count, size) => Buffer.from(count.toString(16).padStart(size * 2, "0"), "hex");
const checked = (...pieces) => Buffer.concat([...pieces, bytes(crc32(Buffer.concat(pieces)), 4)]);
const stringType = 7;

/** One frame of AWS's event stream, as latin1 text. */
function event(type, fields) {
  const headers = Buffer.concat(
    Object.entries({ ":message-type": "event", ":event-type": type, ":content-type": "application/json" }).flatMap(
      ([name, value]) => [
        bytes(name.length, 1),
        Buffer.from(name),
        bytes(stringType, 1),
        bytes(value.length, 2),
        Buffer.from(value),
      ],
    ),
  );
  const payload = Buffer.from(JSON.stringify(fields));
  return checked(
    checked(bytes(headers.length + payload.length + 16, 4), bytes(headers.length, 4)),
    headers,
    payload,
  ).toString("latin1");
}

const pick = (blocks, field) => blocks.flatMap((block) => block[field] ?? []);
const kindOf = (block) => (block.reasoningContent ? "thinking" : block.toolUse ? "call" : "other");

function findFault({ messages, toolConfig, inferenceConfig, ...body }, model) {
  const blocks = pick(messages, "content");
  const specs = pick(toolConfig?.tools ?? [], "toolSpec");
  const names = pick(blocks, "document").map(({ name }) => name);
  return firstFault(
    unknownFields(body, "system additionalModelRequestFields outputConfig"),
    messages.some(({ role }, index) => role === messages[index - 1]?.role) && "roles must alternate",
    [...blocks, ...(body.system ?? [])].some(({ text }) => text?.trim() === "") && "a text field is blank",
    pick(blocks, "toolUse").length > 0 && specs.length === 0 && "toolConfig must be defined when using toolUse blocks",
    !/claude|nova/.test(model) && pick(blocks, "cachePoint").length > 0 && "this model does not support caching",
    (new Set(names).size < names.length || names.some((name) => /[^a-z\d ()[\]-]/i.test(name))) &&
      "invalid document name",
    messages.some(({ content }) => pick(content, "document").length > 0 && pick(content, "text").length === 0) &&
      "a document needs text",
    badNames(pick([...specs, ...pick(blocks, "toolUse")], "name")),
    badIds(pick(pick(blocks, "toolUse"), "toolUseId"), 64),
    specs.map(({ description, inputSchema: { json }, strict }) => [
      description === "" && "a description is empty",
      badToolSchema(json),
      strict && notStrict(json, { requireAll: false }),
    ]),
    badThinking({
      ...inferenceConfig,
      thinking: body.additionalModelRequestFields?.thinking,
      blocks: messages.filter(({ role }) => role === "assistant").map(({ content }) => content.map(kindOf)),
    }),
  );
}

const exceptions = {
  400: "Validation",
  403: "AccessDenied",
  404: "ResourceNotFound",
  429: "Throttling",
  503: "ServiceUnavailable",
};

export const bedrock = {
  matches: (url) => url.endsWith("/converse-stream"),
  contentType: "application/vnd.amazon.eventstream",
  encoding: "latin1",
  read(body, url) {
    const model = decodeURIComponent(url.split("/").at(-2));
    return {
      model,
      system: body.system?.[0].text,
      tools: pick(body.toolConfig?.tools ?? [], "toolSpec").map(({ name }) => name),
      mayCallTools: Boolean(body.toolConfig),
      fault: findFault(body, model),
      messages: body.messages.map(({ role, content }) => ({
        role: pick(content, "toolResult").length > 0 ? "tool" : role,
        text: pick(content, "text").join(""),
        calls: pick(content, "toolUse").map(({ toolUseId: id, name, input }) => ({ id, name, input })),
        results: pick(content, "toolResult").map((result) => ({
          id: result.toolUseId,
          output: result.content[0].text,
        })),
        signatures: pick(content, "reasoningContent").map(({ reasoningText }) => reasoningText.signature),
      })),
      files: pick(body.messages, "content")
        .flatMap(({ image, document }) => image ?? document ?? [])
        .map(({ format, source }) => ({
          mediaType: `${format === "pdf" ? "application" : "image"}/${format}`,
          data: source.bytes,
        })),
    };
  },
  error: (_status, message) => ({ message }),
  errorHeaders: (status) => ({ "x-amzn-errortype": `${exceptions[status] ?? "InternalServer"}Exception` }),
  writer(signature) {
    let contentBlockIndex = -1;
    let open;
    let called = false;
    const close = () => (open ? event("contentBlockStop", { contentBlockIndex }) : "");
    function begin(kind) {
      const closing = close();
      [open, contentBlockIndex] = [kind, contentBlockIndex + 1];
      return closing;
    }
    const delta = (fields) => event("contentBlockDelta", { contentBlockIndex, delta: fields });
    return {
      start: () => event("messageStart", { role: "assistant" }),
      text: (text) => (open === "text" ? "" : begin("text")) + delta({ text }),
      reasoning: (text) =>
        begin("reasoning") + delta({ reasoningContent: { text } }) + delta({ reasoningContent: { signature } }),
      call(toolUseId, name, input) {
        called = true;
        return (
          begin("call") +
          event("contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId, name } } }) +
          delta({ toolUse: { input } })
        );
      },
      end(cutOff, cached) {
        const counts = cached && {
          inputTokens: 10 - cached.read - cached.written,
          cacheReadInputTokens: cached.read,
          cacheWriteInputTokens: cached.written,
        };
        const stopReason = cutOff ? "max_tokens" : called ? "tool_use" : "end_turn";
        return (
          close() +
          event("messageStop", { stopReason }) +
          event("metadata", { usage: { inputTokens: 10, outputTokens: 5, ...counts } })
        );
      },
    };
  },
};

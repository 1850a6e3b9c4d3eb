import { badNames, everySchema, firstFault, unknownFields } from "./rules.ts";

const data = (parts, candidate = {}, rest = {}) =>
  `data: ${JSON.stringify({ candidates: [{ content: { role: "model", parts }, ...candidate }], ...rest })}\r\n\r\n`;
const pick = (parts, field) => parts.flatMap((part) => (part[field] === undefined ? [] : [part[field]]));

const keywords =
  "type format title description nullable enum default example items properties required propertyOrdering anyOf pattern minimum maximum minLength maxLength minItems maxItems minProperties maxProperties";

export const outsideSubset = (root) =>
  everySchema(root, (schema) => [
    unknownFields(schema, keywords),
    (schema.anyOf ? schema.type : !/^(string|number|integer|boolean|array|object)$/i.test(schema.type)) &&
      "a schema needs one type, or anyOf",
    /^array$/i.test(schema.type) && !schema.items && "items is missing",
    schema.enum?.some((value) => typeof value !== "string" || value === "") && "an enum must hold strings",
    schema.required?.some((name) => !Object.hasOwn(schema.properties, name)) && "a required property is not defined",
  ]);

function findFault({ contents, tools }) {
  const declarations = tools?.[0].functionDeclarations ?? [];
  return firstFault(
    badNames(declarations.map(({ name }) => name)),
    pick(declarations, "parameters").map((schema) => [
      Object.keys(schema.properties ?? {}).length === 0 && "properties should be non-empty",
      outsideSubset(schema),
    ]),
    contents.map(({ parts }, index) => {
      const calls = parts.filter((part) => part.functionCall);
      return (
        calls.length > 0 && [
          !calls[0].thoughtSignature && "Function call is missing a thought_signature",
          pick(contents[index + 1]?.parts ?? [], "functionResponse").length !== calls.length &&
            "calls and responses differ in number",
        ]
      );
    }),
  );
}

export const gemini = {
  matches: (url) => url.includes(":streamGenerateContent"),
  read: (body, url) => ({
    model: /models\/(.+):/.exec(url)[1],
    system: body.systemInstruction?.parts[0].text,
    tools: body.tools?.[0].functionDeclarations.map(({ name }) => name) ?? [],
    mayCallTools: body.toolConfig?.functionCallingConfig.mode !== "NONE",
    fault: findFault(body),
    files: body.contents
      .flatMap(({ parts }) => pick(parts, "inlineData"))
      .map((file) => ({ mediaType: file.mimeType, data: file.data })),
    messages: body.contents.map(({ role, parts }) => ({
      role: role === "model" ? "assistant" : pick(parts, "functionResponse").length > 0 ? "tool" : role,
      text: pick(
        parts.filter(({ thought }) => !thought),
        "text",
      ).join(""),
      calls: pick(parts, "functionCall").map(({ id, name, args }) => ({ id, name, input: args })),
      results: pick(parts, "functionResponse").map(({ id, response }) => ({
        id,
        output: response.output ?? response.error,
      })),
      signatures: pick(parts, "thoughtSignature").filter((each) => each !== "skip_thought_signature_validator"),
    })),
  }),
  error: (code, message) => ({ error: { code, message } }),
  writer: (thoughtSignature) => ({
    start: () => "",
    text: (text) => data([{ text }]),
    reasoning: (text) => data([{ text, thought: true }]),
    call: (_id, name, args) => data([{ functionCall: { name, args: JSON.parse(args) }, thoughtSignature }]),
    end: (cutOff, cached) =>
      data(
        [],
        { finishReason: cutOff ? "MAX_TOKENS" : "STOP" },
        { usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5, cachedContentTokenCount: cached?.read } },
      ),
  }),
};

const data = (parts, candidate = {}, rest = {}) =>
  `data: ${JSON.stringify({ candidates: [{ content: { role: "model", parts }, ...candidate }], ...rest })}\r\n\r\n`;
const pick = (parts, field) => parts.flatMap((part) => (part[field] === undefined ? [] : [part[field]]));

export const gemini = {
  matches: (url) => url.includes(":streamGenerateContent"),
  read: (body, url) => ({
    model: /models\/(.+):/.exec(url)[1],
    system: body.systemInstruction?.parts[0].text,
    tools: body.tools?.[0].functionDeclarations.map(({ name }) => name) ?? [],
    mayCallTools: body.toolConfig?.functionCallingConfig.mode !== "NONE",
    fault: body.contents.some(
      ({ parts }) =>
        parts.some((part) => part.functionCall) && !parts.find((part) => part.functionCall).thoughtSignature,
    )
      ? "Function call is missing a thought_signature"
      : undefined,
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
  writer: (thoughtSignature) => ({
    start: () => "",
    text: (text) => data([{ text }]),
    reasoning: (text) => data([{ text, thought: true }]),
    call: (_id, name, args) => data([{ functionCall: { name, args: JSON.parse(args) }, thoughtSignature }]),
    end: (cutOff) =>
      data(
        [],
        { finishReason: cutOff ? "MAX_TOKENS" : "STOP" },
        { usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 } },
      ),
  }),
};

import { Answer } from "../../activities/turn/answer.ts";

/** What a step makes of a model's text deltas and structured calls. */
export function readOutput(deltas, { tools = [], toolCalls = [], reason = "stop", shown = "", ...reading } = {}) {
  let streamed = shown;
  const offered = tools.map((tool) => (typeof tool === "string" ? { name: tool, inputSchema: {} } : tool));
  const writer = { write: (_type, text) => (streamed += text) };
  const answer = new Answer(shown, writer, { tools: offered, ...reading });
  for (const delta of deltas) answer.add({ type: "text", delta });
  const early = streamed;
  for (const call of toolCalls) answer.add({ type: "tool_call", ...call });
  if (reason) answer.add({ type: "finish", reason });
  else answer.breakOff();
  const calls = answer.calls.filter(({ fault }) => !fault);
  return {
    /** What was shown before the stream's end, and in all. */
    early,
    streamed,
    outcome: {
      text: answer.text,
      toolCalls: calls.map(({ part }) => ({ name: part.name, arguments: part.input })),
      rejected: answer.calls.filter(({ fault }) => fault).map(({ part }) => part.name),
    },
  };
}

/** The text whole, in two at every position, and one code unit at a time. */
export const everySplit = (text) => [
  [text],
  ...Array.from({ length: text.length + 1 }, (_, at) => [text.slice(0, at), text.slice(at)]),
  text.split(""),
];

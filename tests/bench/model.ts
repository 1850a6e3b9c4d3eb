// An instant model in a process of its own. "steps-N" calls `lookup` N times and then answers.
// "stream-N" sends N deltas, 20 a second, each the time at which it was due.
// "writes-N" is "steps-N" with `record`, "asks-N" with `refund`, and
// "slow-N" takes 2 s a step. "asked" is the one that the message names.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { openaiChat } from "../support/mock/openai-chat.ts";

const deltaGapMs = 50;

function stream(response, count) {
  const writer = openaiChat.writer();
  let due = Date.now();
  const send = () => {
    if (response.destroyed) return;
    if (count-- === 0) return void response.end(writer.end());
    response.write(writer.text(`@${due};`));
    setTimeout(send, Math.max((due += deltaGapMs) - Date.now(), 0));
  };
  send();
}

async function answer(request, response) {
  const body = await text(request);
  const [, kind, count] = /"model":"(\w+)-(\d+)"/.exec(body) ?? /(steps)-(\d+)/.exec(body);
  const streamed = body.includes('"stream":true');
  response.setHeader("content-type", streamed ? "text/event-stream" : "application/json");
  if (kind === "stream") return stream(response, Number(count));
  if (kind === "slow") await sleep(2000);

  const done = body.split('"role":"tool"').length - 1;
  const call = done < Number(count) && {
    id: `call_${done}`,
    type: "function",
    function: { name: { writes: "record", asks: "refund" }[kind] ?? "lookup", arguments: `{"n":${done}}` },
  };
  if (streamed) {
    const writer = openaiChat.writer();
    return response.end(
      (call ? writer.call(call.id, call.function.name, call.function.arguments) : writer.text("Done.")) + writer.end(),
    );
  }
  const message = call ? { role: "assistant", tool_calls: [call] } : { role: "assistant", content: "Done." };
  const choices = [{ index: 0, message, finish_reason: call ? "tool_calls" : "stop" }];
  return response.end(JSON.stringify({ choices, usage: { prompt_tokens: 10, completion_tokens: 5 } }));
}

const server = createServer((request, response) => void answer(request, response));
server.keepAliveTimeout = 120_000;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

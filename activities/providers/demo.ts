// The model that answers when no provider is set up. It follows a script and uses no network.
import { setTimeout as sleep } from "node:timers/promises";
import { partsOf } from "../../schema/message.ts";
import type { ModelEvent, Provider } from "./provider.ts";

const greeting = "This is Perdure's offline demo model: a script, not an AI. ";
const advice =
  "To use a real model, put OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY in a .env file and start again, " +
  "or name a provider in perdure.config.ts.";

export const stream: Provider = async function* (_settings, { messages, tools, toolChoice }, { signal }) {
  async function* say(text: string): AsyncGenerator<ModelEvent> {
    for (const delta of text.split(/(?<= )/)) {
      yield { type: "text", delta };
      await sleep(20, undefined, { signal });
    }
  }

  const [result] = partsOf(messages.at(-1)?.parts ?? [], "tool_result");
  if (result) yield* say(`The tool answered ${result.output}, and each step so far is safe in Postgres.\n\n${advice}`);
  else if (toolChoice === "auto" && tools.some(({ name }) => name === "current_time")) {
    yield* say(`${greeting}To show a tool call, I will look up the time.\n\n`);
    yield { type: "tool_call", name: "current_time", arguments: "{}" };
  } else yield* say(greeting + advice);
  yield { type: "finish", reason: "stop", vendorReason: null, usage: null };
};

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ofType } from "../support/client.ts";
import { call, thinks, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

const perdure = await startPerdure();
after(perdure.close);
const providers = ["chat", "anthropic", "gemini"];

for (const provider of providers) {
  test(`${provider} streams reasoning, parallel calls and usage, and any provider carries the session on`, async () => {
    const calls = [call("look", { key: "a" }), call("look", { key: "b" })];
    const session = await perdure.session([[thinks("Two things."), "Looking. ", ...calls], calls, "Done."], {
      provider,
    });
    const turn = await session.ask("Go");
    assert.partialDeepStrictEqual(turn, {
      status: "completed",
      text: "Looking. Done.",
      usage: { inputTokens: 30, outputTokens: 15 },
    });
    assert.equal(ofType(await session.untilEnded(turn.id), "reasoning.delta")[0].text, "Two things.");
    assert.equal(session.requests[1].messages[1].signatures.length > 0, provider !== "chat");
    assert.match(JSON.stringify(session.requests[0].headers), new RegExp(`dummy-${provider}-key`));

    for (const next of providers) {
      const { name, requests } = perdure.mock.script([[thinks("Mine."), `${next} here.`]]);
      assert.equal((await session.ask("And you?", { model: `${next}/${name}` })).text, `${next} here.`);
      assert.deepEqual(toolOutputs(requests[0]), ["did a", "did b", "did a", "did b"]);
    }
  });
}

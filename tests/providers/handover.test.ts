import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ofType } from "../support/client.ts";
import { call, thinks, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

const perdure = await startPerdure();
after(perdure.close);
const providers = ["chat", "responses", "anthropic", "gemini", "bedrock", "ollama"];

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
    const signs = !["chat", "ollama"].includes(provider);
    assert.equal(session.requests[1].messages[1].signatures.length > 0, signs);
    if (!signs) assert.match(JSON.stringify(session.requests[1].body), /Two things/);
    assert.match(JSON.stringify(session.requests[0].headers), new RegExp(`dummy-${provider}-key`));

    for (const next of providers) {
      const { name, requests } = perdure.mock.script([[thinks("Mine."), `${next} here.`]]);
      assert.equal((await session.ask("And you?", { model: `${next}/${name}` })).text, `${next} here.`);
      assert.deepEqual(toolOutputs(requests[0]), ["did a", "did b", "did a", "did b"]);
      assert.doesNotMatch(JSON.stringify(requests[0].body), /Two things|Mine/);
    }
  });
}

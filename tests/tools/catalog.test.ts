import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { toolsInView } from "../../activities/tools/catalog/in-view.ts";
import { selectTools } from "../../activities/tools/catalog/select-tools.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";

const agents = { few: { tools: ["typed"] }, prefixed: { tools: ["look", "save", "throws*"] } };
const perdure = await startPerdure({ config: { toolCatalog: { maxInView: 2, maxExpanded: 5 }, agents } });
after(perdure.close);
const expand = (input) => call("tool_catalog_expand", input);

test("an expansion adds to the end of the tools, and survives a change of worker", async () => {
  const session = await perdure.session([expand({ names: ["typed", "charge"] }), "One", "Two"]);
  await session.ask("Go");
  await perdure.main.kill();
  await perdure.restart();
  await session.ask("Again");
  const [first, second, third] = session.requests;
  assert.deepEqual(
    ["look", "save", "charge"].map((name) => first.tools.includes(name)),
    [true, true, false],
  );
  assert.deepEqual(second.tools, [...first.tools, "typed", "charge"]);
  assert.deepEqual(second.body.tools.slice(0, -2), first.body.tools);
  assert.equal(JSON.stringify(third.body.tools), JSON.stringify(second.body.tools));
});

test("a tool that is not in view still runs", async () => {
  const session = await perdure.session([call("typed", { count: 2 }), "Done"]);
  await session.ask("Go");
  assert.deepEqual(toolOutputs(session.requests[1]), ['{"doubled":4}']);
  assert.deepEqual(session.requests[1].tools, session.requests[0].tools);
});

test("an agent that names its tools sees just those", async () => {
  const session = await perdure.session(["Done"], { agent: "few" });
  await session.ask("Go");
  assert.deepEqual(session.requests[0].tools, ["typed"]);
});

test("a search finds only what the agent may use", async () => {
  const script = [[expand({ query: "later" }), expand({ names: ["refund"] }), expand({})], "Done"];
  const session = await perdure.session(script, { agent: "prefixed" });
  await session.ask("Go");
  const [found, missing, empty] = toolOutputs(session.requests[1]);
  assert.deepEqual(session.requests[1].tools, ["look", "save", "tool_catalog_expand", "throws_later"]);
  assert.equal(found, "Now in view: throws_later");
  assert.match(missing, /No family or tool is named "refund".*- custom \(2\)/s);
  assert.match(empty, /Give names or a query/);
});

test("a family that is too large is listed by name", async () => {
  const session = await perdure.session([expand({ names: ["custom"] }), "Done"]);
  await session.ask("Go");
  assert.match(toolOutputs(session.requests[1])[0], /the limit is 5 tools.*- refund: A test tool/s);
  assert.deepEqual(session.requests[1].tools, session.requests[0].tools);
});

test("whatever is expanded, the view is bounded, has what was last asked for, and only grows until it is full", async () => {
  const limits = { maxInView: 0, maxExpanded: 4 };
  const tools = Array.from({ length: 9 }, (_, index) => ({
    name: `t${index}`,
    description: "",
    family: { name: `f${index % 3}`, summary: "" },
  }));
  const selected = selectTools({ tools, entries: undefined, defined: [] }, limits);
  const view = (history) => toolsInView([...selected.values()], history, limits).map(({ name }) => name);
  const names = fc.constantFrom("f0", "f1", "f2", ...tools.map(({ name }) => name));
  const property = fc.asyncProperty(fc.array(names), async (asked) => {
    const history = [];
    for (const name of asked) {
      const before = view(history);
      const result = await selected.get("tool_catalog_expand").run({ names: [name] });
      history.push({ parts: [{ type: "tool_result", name: "tool_catalog_expand", ...result }] });
      const now = view(history);
      const wanted = tools.filter((tool) => [tool.name, tool.family.name].includes(name)).map((tool) => tool.name);
      const grown = [...new Set([...before, ...wanted])];
      assert.ok(now.length <= 5 && wanted.every((each) => now.includes(each)));
      if (grown.length < 5) assert.deepEqual(now, grown);
    }
  });
  await fc.assert(property, { seed: 1 });
});

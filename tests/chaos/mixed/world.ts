// The model and the outside service of a mixed run. They keep what they see, and know nothing of Perdure's tables.
import { setTimeout as sleep } from "node:timers/promises";
import { breaksOff, call, refuses } from "../../support/mock/server.ts";

/** The tools that each kind of job calls, one a step, before it answers. */
export const plans = { plain: [], read: ["look", "look"], write: ["save", "charge"], approval: ["refund"] };

export const promptOf = ({ id, kind }) => `<<${id} ${kind}>>`;
export const answerOf = ({ id }) => Array.from({ length: 8 }, (_, word) => `${id}w${word};`).join("");
export const steerText = "Go on";
export const remark = "Noted.";

function readRequest({ messages }) {
  const asking = messages.findLastIndex(
    ({ role, text }) => role === "user" && !text.endsWith(steerText) && !text.endsWith("]"),
  );
  const [, id, kind] = /<<(\w+) (\w+)>>$/.exec(messages[asking]?.text) ?? [];
  const since = messages.slice(asking + 1);
  return {
    id,
    kind,
    outputs: since.flatMap(({ results }) => results.map(({ output }) => output)),
    shown: since.flatMap(({ role, text }) => (role === "assistant" ? [text] : [])).join(""),
  };
}

export function createWorld(mock, random, { failing = 0 } = {}) {
  const world = {
    requests: [],
    toolRuns: [],
    /** Awaited between two words, and inside a tool. */
    midAnswer: () => sleep(random.between(5, 60)),
    midTool: () => sleep(random.between(5, 300)),
  };
  const script = mock.script((request) => {
    script.requests.length = 0;
    const { id, kind, outputs, shown } = readRequest(request);
    // A callback, or a steer that came after the answer.
    if (!id || shown.startsWith(answerOf({ id }))) return remark;
    world.requests.push({ id, step: outputs.length, outputs, at: Date.now() });
    if (random.next() < failing) return refuses(random.pick([429, 500, 503]), "Try again.", { "retry-after": "1" });
    const tool = plans[kind][outputs.length];
    if (tool) {
      const key = `${id}/${outputs.length}`;
      mock.onTool(key, async ({ idempotencyKey }) => {
        world.toolRuns.push({ id, key, tool, idempotencyKey, at: Date.now() });
        await world.midTool();
      });
      return call(tool, { key });
    }
    const words = answerOf({ id })
      .slice(shown.length)
      .match(/[^;]*;/g);
    const pieces = words.flatMap((word) => [word, world.midAnswer]).slice(0, -1);
    return words.length > 2 && random.next() < failing ? [...pieces.slice(0, 3), breaksOff] : pieces;
  }, "mixed");
  return world;
}

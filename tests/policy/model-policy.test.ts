import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { failures } from "../../schema/failure.ts";
import { constraints, decide, type StepRecord } from "../../workflows/turn/model-policy.ts";

const defaults = { attempts: 4, retryDelayMs: 500 };

/** Plays the workflow and the activity against models that always fail, up to a failure or a wait for quota. */
function play(fault, models, { random = 0, limits = {} } = {}) {
  const log = [];
  const coolingUntil = new Map();
  let record: StepRecord = { since: 0, troubles: [] };
  let now = 0;
  while (log.length < 500) {
    const { avoid, shorten } = constraints(record, now);
    const cooling = (model) => coolingUntil.get(model)?.until > now;
    const model = models.find((each) => !avoid.includes(each) && !cooling(each));
    assert.ok(model, "the policy came back before any model was ready");
    const { reason, coolMs = 0, futile = false } = fault(model, log.length);
    coolingUntil.set(model, { until: now + coolMs, reason });
    log.push({ at: now, model, reason, shortened: shorten.includes(model) });
    const candidates = models.map((each) => {
      const { until, reason: why } = coolingUntil.get(each) ?? {};
      return { model: each, cooling: cooling(each) ? { ms: until - now, reason: why } : undefined };
    });
    const outcome = {
      kind: "failed" as const,
      failure: { model, reason, futile },
      candidates,
      limits: { ...defaults, ...limits },
    };
    const [decision, next] = decide(record, outcome, { now, random });
    record = next;
    if (decision.action === "fail" || (decision.action === "wait" && decision.wait.waitingFor === "quota"))
      return { log, decision };
    if (decision.action === "wait") now = decision.wait.until;
  }
  throw new Error("The policy never came to an end.");
}

const times = ({ log }) => log.map(({ at, model }) => `${model}@${at}`).join(" ");

test("backoff doubles, takes up to half as much again by chance, and is capped", () => {
  const down = () => ({ reason: "server_error" });
  assert.equal(times(play(down, ["a"])), "a@0 a@500 a@1500 a@3500");
  assert.equal(times(play(down, ["a"], { random: 1 })), "a@0 a@750 a@2250 a@5250");
  assert.equal(times(play(down, ["a"], { limits: { retryDelayMs: 20_000 } })), "a@0 a@20000 a@50000 a@80000");
  assert.ok(play(() => ({ reason: "rate_limit" }), ["a"]).log.at(-1).at > 60_000);
});

test("whichever model can answer soonest is next", () => {
  const fault = (model) => (model === "a" ? { reason: "overloaded", coolMs: 1000 } : { reason: "timeout" });
  assert.equal(times(play(fault, ["a", "b"])), "a@0 b@0 b@500 a@1000 b@1500 a@2000 b@3500 a@4000");
});

test("a wrong key moves on at once, a spent budget stops at once, and an overflow is retried once, shorter", () => {
  assert.equal(times(play(() => ({ reason: "auth" }), ["a", "b"])), "a@0 b@0");
  assert.equal(times(play(() => ({ reason: "budget_exceeded" }), ["a", "b"])), "a@0");
  const { log } = play(() => ({ reason: "context_overflow" }), ["a", "b"]);
  assert.deepEqual(
    log.map(({ model, shortened }) => model + (shortened ? "-" : "")),
    ["a", "a-", "b", "b-"],
  );
});

test("quota is awaited until the first reset, unless that is past the longest wait", () => {
  const spent = (model) => ({ reason: "quota_exhausted", coolMs: model === "a" ? 9e6 : 4e6 });
  assert.deepEqual(play(spent, ["a", "b"]).decision, {
    action: "wait",
    wait: { waitingFor: "quota", until: 4e6, model: "b" },
  });
  assert.deepEqual(play(spent, ["a", "b"], { limits: { maxWaitMs: 3e6 } }).decision, {
    action: "fail",
    reason: "quota_exhausted",
  });
});

test("a model that was merely down is looked at again long before another's quota resets", () => {
  const { decision, log } = play(
    (model) => (model === "a" ? { reason: "quota_exhausted", coolMs: 9e7 } : { reason: "server_error" }),
    ["a", "b"],
  );
  assert.partialDeepStrictEqual(decision, { wait: { until: log.at(-1).at + 300_000 } });
});

test("whatever fails, attempts are bounded and no wait passes the longest", () => {
  const fault = fc.record({
    reason: fc.constantFrom(...Object.keys(failures)),
    coolMs: fc.nat(100_000),
    futile: fc.boolean(),
  });
  const property = fc.property(
    fc.array(fault, { minLength: 1 }),
    fc.nat(200_000),
    fc.nat(99),
    (faults, maxWaitMs, dice) => {
      const { log, decision } = play((_, number) => faults[number % faults.length], ["a", "b", "c"], {
        random: dice / 100,
        limits: { maxWaitMs },
      });
      for (const name of ["a", "b", "c"]) {
        const counted = log.filter(({ model, reason }) => model === name && reason !== "quota_exhausted");
        assert.ok(counted.length <= 2 * defaults.attempts + 1);
      }
      assert.ok((decision.action === "wait" ? decision.wait.until : log.at(-1).at) <= maxWaitMs);
    },
  );
  return fc.assert(property, { seed: 3, numRuns: 500 });
});

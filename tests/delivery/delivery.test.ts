import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { Webhook } from "standardwebhooks";
import { newUser } from "../api/callers.ts";
import { call, toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually, never } from "../support/wait.ts";
import { startReceiver } from "./receiver.ts";

const [receiver, unlisted] = [await startReceiver(), await startReceiver()];
const perdure = await startPerdure({
  config: {
    web: { privateHosts: [receiver.host] },
    delivery: { retryDelays: ["50ms", "50ms"], maxWebhooksPerUser: 2, timeout: "3s" },
  },
});
after(() => (receiver.close(), unlisted.close(), perdure.close()));

async function subscriber(answer, events = ["turn.ended"]) {
  const [as, { url, posts }] = [newUser(perdure), receiver.endpoint(answer)];
  const webhook = await as.post("/v1/webhooks", { url, events });
  return {
    as,
    posts,
    webhook,
    endTurn: async () => (await perdure.session(["Done ✓"], { as })).ask("Go"),
    until: (wanted) => eventually(async () => (await as.get("/v1/deliveries")).items.find(wanted)),
  };
}
const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);
const failed = ({ status }) => status === "failed";
const delivered = ({ status }) => status === "delivered";

describe("the outbox", { concurrency: true }, () => {
  test("an approval request, a notification and an ended turn arrive signed, and only at their user's webhook", async () => {
    const { as, posts, webhook } = await subscriber(undefined, [
      "turn.ended",
      "approval.requested",
      "notification.created",
    ]);
    const other = await subscriber();
    const script = [call("refund", { key: "a" }), call("notify", { title: "Refund", text: "Sent" }), "Done ✓"];
    const session = await perdure.session(script, { as });
    const { turnId } = await session.send("Go");
    const asked = verify(webhook.secret, await eventually(() => posts[0]));
    assert.deepEqual([asked.type, asked.data.input], ["approval.requested", { key: "a" }]);
    await as.post(`/v1/approvals/${asked.data.approvalId}`, { decision: "allow" });
    await eventually(() => posts.length === 3);

    const events = posts.slice(1).map((post) => verify(webhook.secret, post));
    assert.deepEqual(Object.fromEntries(events.map(({ type, data }) => [type, [data.turnId, data.text]])), {
      "notification.created": [turnId, "Sent"],
      "turn.ended": [turnId, "Done ✓"],
    });
    assert.throws(() => verify(other.webhook.secret, posts[0]));
    assert.deepEqual((await other.as.get("/v1/deliveries")).items, []);
    assert.doesNotMatch(JSON.stringify(await as.get("/v1/webhooks")), /whsec_/);
  });

  test("a failing delivery is retried under one id, fails visibly, and is replayed with the current secret", async () => {
    const { as, posts, webhook, endTurn, until } = await subscriber((number) => (number < 3 ? 500 : 200));
    await endTurn();
    const { id, attempts, error } = await until(failed);
    assert.deepEqual([attempts, error], [3, "The receiver answered with the status 500."]);
    const { secret } = await as.post(`/v1/webhooks/${webhook.id}/secret`);
    assert.deepEqual(await as.post("/v1/deliveries/replay"), { replayed: 1 });
    assert.equal((await until(delivered)).error, null);
    assert.deepEqual(
      posts.map(({ headers, body }) => [headers["webhook-id"], body]),
      Array(4).fill([id, posts[0].body]),
    );
    assert.equal(verify(secret, posts[3]).type, "turn.ended");
  });

  test("Retry-After is heeded, and a replay does not wait for it", async () => {
    const { as, posts, endTurn, until } = await subscriber((number) =>
      number ? 200 : [429, { "retry-after": "7200" }],
    );
    await endTurn();
    const { id, nextAttemptAt, createdAt } = await until(({ attempts }) => attempts === 1);
    assert.ok(Date.parse(nextAttemptAt) >= Date.parse(createdAt) + 7_200_000);
    await as.post(`/v1/deliveries/${id}/replay`);
    await until(delivered);
    assert.equal(posts.length, 2);
  });

  test("a delivery whose workflow was terminated is taken up again when it is overdue", async () => {
    const { endTurn, until } = await subscriber((number) => (number ? 200 : [503, { "retry-after": "7200" }]));
    await endTurn();
    const { id } = await until(({ attempts }) => attempts === 1);
    await perdure.temporal.workflow.getHandle(`delivery/${id}/1`).terminate();
    await perdure.sql`update outbox set check_at = now() where id = ${id}`;
    assert.equal((await until(delivered)).attempts, 2);
  });

  test("deliveries do not queue with their user's other work", async () => {
    const { endTurn, until } = await subscriber(() => 200);
    await endTurn();
    const { id } = await until(delivered);
    const { events } = await perdure.temporal.workflow.getHandle(`delivery/${id}/1`).fetchHistory();
    assert.match(events[0].workflowExecutionStartedEventAttributes.priority.fairnessKey, /^deliveries\/[\da-f-]{36}$/);
  });

  test("a receiver that hangs is cut off, and one that answers 410 is not tried again", async () => {
    const { endTurn, until } = await subscriber((number) => (number ? 410 : never()));
    await endTurn();
    const { attempts, error } = await until(failed);
    assert.deepEqual([attempts, error], [2, "The receiver answered with the status 410."]);
  });

  test("the address guard holds when a webhook is made or changed, at each attempt, and against redirects", async () => {
    const hidden = unlisted.endpoint();
    const { as, webhook, endTurn, until } = await subscriber(() => [307, { location: hidden.url }]);
    for (const url of [hidden.url, `http://name:word@${receiver.host}/`, `ftp://${receiver.host}/`, "nonsense"]) {
      for (const [method, path] of [
        ["POST", "/v1/webhooks"],
        ["PATCH", `/v1/webhooks/${webhook.id}`],
      ]) {
        const { status, body } = await as.request(method, path, { url });
        assert.deepEqual([status, body.error.message.slice(0, 4)], [400, "url:"]);
      }
    }
    await endTurn();
    const { id, error } = await until(failed);
    assert.match(error, /307/);
    // As when a name comes to resolve to a private address.
    await perdure.sql`update destinations set address = ${hidden.url} where id = ${webhook.id}`;
    await as.post(`/v1/deliveries/${id}/replay`);
    const refused = await until(failed);
    assert.match(refused.error, /web\.privateHosts/);
    assert.deepEqual([refused.attempts, hidden.posts], [1, []]);
  });

  test("webhooks are limited, and get only the events that they ask for until they are deleted", async () => {
    const { as, webhook, endTurn } = await subscriber(undefined, ["batch.ended"]);
    const { url } = receiver.endpoint();
    const second = await as.post("/v1/webhooks", { url });
    assert.equal((await as.request("POST", "/v1/webhooks", { url })).body.error.code, "too_many_webhooks");
    await as.request("DELETE", `/v1/webhooks/${second.id}`);
    await endTurn();
    assert.deepEqual((await as.get("/v1/deliveries")).items, []);
    await as.request("PATCH", `/v1/webhooks/${webhook.id}`, { events: ["turn.ended"] });
    await endTurn();
    assert.equal((await as.get(`/v1/deliveries?destinationId=${webhook.id}`)).items.length, 1);
  });

  test("notify fills the inbox, up to a limit for each turn", async () => {
    const as = newUser(perdure);
    const calls = Array.from({ length: 21 }, (_, index) => call("notify", { text: `n${index}` }));
    const session = await perdure.session([calls, "Done"], { as });
    await session.ask("Go");
    assert.match(toolOutputs(session.requests[1]).at(-1), /may send 20/);
    const unread = async () => (await as.get("/v1/notifications?unread=true")).items;
    const [first, second] = await unread();
    assert.deepEqual([first.text, first.sessionId], ["n19", session.id]);
    await as.post(`/v1/notifications/${first.id}/read`);
    await as.request("DELETE", `/v1/notifications/${second.id}`);
    assert.equal((await unread()).length, 18);
    await as.post("/v1/notifications/read");
    assert.deepEqual([await unread(), (await as.get("/v1/notifications")).items.length], [[], 19]);
  });
});

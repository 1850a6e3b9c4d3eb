// Run by full-disk.slow.test.ts, with TEST_SCRATCH on a small mount.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

await using perdure = await startPerdure({ embedded: true });
const { api, folder } = perdure;
const session = await perdure.session(() => "Noted.", { memory: false });
await session.ask("Before");
const { workspaceId } = await api.get(`/v1/sessions/${session.id}`);

const accepted = [];
/** Gives the answer if it is a refusal. */
async function send() {
  const content = randomBytes(20_000).toString("base64");
  const answer = await api.request("POST", `/v1/sessions/${session.id}/messages`, { content });
  return answer.status === 202 ? void accepted.push({ ...answer.body, content }) : answer;
}
const ballast = join(folder, "ballast");
const fill = () => assert.throws(() => appendFileSync(ballast, Buffer.alloc(160 * 2 ** 20)), { code: "ENOSPC" });

await send();
let refusal;
while (!refusal) refusal = (fill(), await send());
fill();
assert.equal(refusal.status, 503);
assert.match(refusal.body.error.message, /disk is full/);
const upload = await api.request("PUT", `/v1/workspaces/${workspaceId}/file?path=large.txt`, "x".repeat(900_000));
assert.match(JSON.stringify(upload), /"status":503.*disk is full/);

rmSync(ballast);
for (const { messageId, turnId, content } of accepted) {
  const turn = await eventually(() => api.ended(turnId));
  assert.deepEqual([turn.status, turn.text], ["completed", "Noted."]);
  assert.equal((await api.get(`/v1/messages/${messageId}`)).text, content);
}
assert.equal((await session.ask("After")).text, "Noted.");

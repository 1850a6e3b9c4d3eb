import assert from "node:assert/strict";
import { adminKey } from "../support/client.ts";
import { turnResults } from "../tools/results.ts";

/** A session in a fresh workspace, whose model makes whatever calls it is handed. */
export async function codingSession(perdure, fields = {}) {
  const { api } = perdure;
  const replies = [];
  const session = await perdure.session(() => replies.shift() ?? "Done", {
    permissionMode: "trust",
    workspace: { fresh: true },
    ...fields,
  });
  const { workspaceId } = await api.get(`/v1/sessions/${session.id}`);
  const url = (path) => `/v1/workspaces/${workspaceId}/file?path=${encodeURIComponent(path)}`;
  const start = async (...calls) => (replies.push(calls), (await session.send("Go")).turnId);
  const results = (turnId) => turnResults(perdure, turnId);
  return {
    ...session,
    workspaceId,
    start,
    results,
    /** Gives the status and output of each call, and insists that the turn went on to its end. */
    async use(...calls) {
      const turn = await api.ended(await start(...calls));
      assert.equal(turn.status, "completed");
      return results(turn.id);
    },
    async upload(files) {
      for (const [path, body] of Object.entries(files)) {
        const headers = { authorization: `Bearer ${adminKey}` };
        const response = await fetch(api.url + url(path), { method: "PUT", headers, body });
        assert.equal(response.status, 200, await response.text());
      }
    },
    download: async (path) => Buffer.from(await (await api.send("GET", url(path))).arrayBuffer()),
  };
}

/** Each result must match its pattern, or equal its string. */
export function assertResults(results, expected) {
  const fits = (result, index) => expected[index] instanceof RegExp && expected[index].test(result);
  assert.deepEqual(
    results.map((result, index) => (fits(result, index) ? expected[index] : result)),
    expected,
  );
}

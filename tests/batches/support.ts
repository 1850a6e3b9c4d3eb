import assert from "node:assert/strict";
import { ofType } from "../support/client.ts";

export const lastText = ({ messages }) => messages.findLast(({ role }) => role === "user").text;
export const hasResults = ({ messages }) => messages.at(-1).role === "tool";
export const statuses = ({ tasks }) => Object.fromEntries(tasks.map(({ key, status }) => [key, status]));

export function batchHelpers({ api, mock }) {
  const ended = (id, as = api) => as.get(`/v1/batches/${id}?wait=120`);
  return {
    ended,
    /** A task on a model of its own. Its requests are beside it, and are not sent. */
    task(key, replies, fields = {}) {
      const { name, requests } = mock.script(replies);
      const task = { key, prompt: `Do ${key}`, model: `chat/${name}`, ...fields };
      return Object.defineProperty(task, "requests", { value: requests });
    },
    start: async (session, tasks, { as = api, ...fields } = {}) =>
      (await as.post("/v1/batches", { sessionId: session.id, tasks, ...fields })).id,
    /** The batch once its callback turn has ended too. */
    async calledBack(id) {
      const batch = await ended(id);
      assert.equal((await api.ended(batch.callbackTurnId)).status, "completed");
      return batch;
    },
  };
}

export const statusesSeen = (events, key) =>
  ofType(events, "task.updated")
    .filter((event) => event.key === key)
    .map(({ status }) => status);

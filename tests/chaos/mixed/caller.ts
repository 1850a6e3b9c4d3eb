// A careful client: it repeats a request with the same key on any replica, and resumes a stream where it broke.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { adminKey } from "../../support/client.ts";

export function createCaller(urls, random, problems) {
  const authorization = `Bearer ${adminKey}`;

  async function request(method, path, body) {
    const headers = { authorization, "idempotency-key": randomUUID() };
    for (; ; await sleep(250)) {
      const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(4000) };
      const answer = await fetch(random.pick(urls) + path, options)
        .then(async (response) => ({ status: response.status, body: await response.json() }))
        .catch(() => undefined);
      if (answer?.status < 300) return answer.body;
      if (!answer || [429, 503].includes(answer.status)) continue;
      const problem = `${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`;
      if (answer.status < 500) throw new Error(problem);
      problems.push(problem);
    }
  }

  /** Collects a session's events, each with the time at which it came, until `stop` is called. */
  function follow(sessionId) {
    const events = [];
    const stopped = new AbortController();
    async function read() {
      const response = await fetch(`${random.pick(urls)}/v1/sessions/${sessionId}/events`, {
        headers: { authorization, "last-event-id": String(events.at(-1)?.id ?? 0) },
        signal: AbortSignal.any([stopped.signal, AbortSignal.timeout(Math.round(random.between(300, 6000)))]),
      });
      const frames = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { id, data } of frames) events.push({ ...JSON.parse(data), id: Number(id), at: Date.now() });
    }
    void (async () => {
      for (; !stopped.signal.aborted; await sleep(100)) await read().catch(() => {});
    })();
    return { events, stop: () => stopped.abort() };
  }

  return { get: (path) => request("GET", path), post: (path, body = {}) => request("POST", path, body), follow };
}

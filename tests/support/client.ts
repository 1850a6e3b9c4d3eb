import assert from "node:assert/strict";
import { EventSourceParserStream } from "eventsource-parser/stream";

export const adminKey = "pd_admin_key_for_tests";

/** The events of a response, up to and including the first that `isLast` accepts. */
export async function readEvents(response, isLast = () => false) {
  assert.equal(response.status, 200);
  const events = [];
  for await (const frame of response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())) {
    events.push({ id: Number(frame.id), ...JSON.parse(frame.data) });
    assert.equal(frame.event, events.at(-1).type);
    if (isLast(events.at(-1))) break;
  }
  return events;
}

export const ofType = (events, type) => events.filter((event) => event.type === type);
export const shownText = (events) =>
  ofType(events, "text.delta")
    .map(({ text }) => text)
    .join("");

/** A caller of the HTTP API. `get` and `post` insist on success, and `request` gives any status. */
export function apiClient(url, defaults = {}) {
  const send = (method, path, body, headers = {}) =>
    fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${adminKey}`, ...defaults, ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
  async function request(...args) {
    const response = await send(...args);
    const text = await response.text();
    const isPlain = !response.ok && response.headers.get("content-type")?.startsWith("text/plain");
    return { status: response.status, body: isPlain ? text : JSON.parse(text || "null") };
  }
  async function succeed(...args) {
    const { status, body } = await request(...args);
    assert.ok(status < 300, `${args[0]} ${args[1]}: ${status} ${JSON.stringify(body)}`);
    return body;
  }
  const api = {
    url,
    send,
    request,
    get: (path) => succeed("GET", path),
    post: (path, body, headers) => succeed("POST", path, body, headers),
    with: (headers) => apiClient(url, { ...defaults, ...headers }),
    ended: (turnId) => api.get(`/v1/turns/${turnId}?wait=120`),
    events: async (sessionId, isLast, headers) =>
      readEvents(await send("GET", `/v1/sessions/${sessionId}/events`, undefined, headers), isLast),
    /** Shorthands for one session. */
    session(id) {
      const session = {
        id,
        send: (content, fields) => api.post(`/v1/sessions/${id}/messages`, { content, ...fields }),
        /** Sends a message and gives its turn once that has ended. */
        ask: async (content, fields) => api.ended((await session.send(content, fields)).turnId),
        until: (isLast) => api.events(id, typeof isLast === "string" ? ({ type }) => type === isLast : isLast),
        untilEnded: (turnId) => session.until((event) => event.type === "turn.ended" && event.turnId === turnId),
        messages: async () => (await api.get(`/v1/sessions/${id}/messages?limit=1000`)).items,
        turns: async () => (await api.get(`/v1/sessions/${id}/turns?limit=1000`)).items,
      };
      return session;
    },
  };
  return api;
}

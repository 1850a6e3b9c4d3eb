import { Agent, request } from "node:http";
import { adminKey } from "../support/client.ts";

const agent = new Agent({ keepAlive: true });
const headers = {
  authorization: `Bearer ${adminKey}`,
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
  // OpenAI's clients send it, and it makes their routes look for a repeat.
  "x-stainless-retry-count": "0",
};

/** Hands each piece of the answer to `onText`. Lighter than fetch, which leaves the cores to the servers. */
export function post(url, body, onText = () => {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { method: "POST", agent, headers }, (response) => {
      let whole = "";
      response.setEncoding("utf8").on("error", reject);
      response.on("data", (text) => ((whole += text), onText(text))).on("end", () => resolve(whole));
    });
    sent.on("error", reject).end(JSON.stringify(body));
  });
}

/** Reads a stream that has no end of its own, up to the piece that holds `last`. */
export function getUntil(url, last, onText = () => {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { agent, headers }, (response) =>
      response.setEncoding("utf8").on("data", (text) => {
        onText(text);
        if (!text.includes(last)) return;
        resolve(text);
        sent.destroy();
      }),
    );
    sent.on("error", reject).end();
  });
}

export const expecting = (pattern) => (text) => {
  if (!pattern.test(text)) throw new Error(`The turn did not complete: ${text.slice(-500)}`);
};

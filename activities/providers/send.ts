import { request } from "undici";

/** The part of `fetch` that a call to a provider needs. */
export type Send = (
  url: Parameters<typeof fetch>[0],
  init: RequestInit,
) => Promise<{ status: number; headers: Headers; body: AsyncIterable<Uint8Array> | null }>;

/** HTTP/1.1, as `fetch` speaks it. Otherwise the version depends on which of the two was loaded first. */
const connection = { allowH2: false, headersTimeout: 0, bodyTimeout: 0 };

/**
 * Sends JSON for a streamed answer. `fetch` costs much more for each chunk, and gives up after five minutes of silence
 * whatever the config's deadlines are. No redirect is followed, and nothing is decompressed.
 */
export const sendForStream: Send = async (url, { method, headers, body, signal }) => {
  const answer = await request(url as string | URL, {
    ...connection,
    method,
    headers: { ...Object.fromEntries(new Headers(headers)), "accept-encoding": "identity" },
    body: body as string,
    signal,
  });
  return {
    status: answer.statusCode,
    headers: new Headers(Object.entries(answer.headers) as [string, string][]),
    body: answer.body,
  };
};

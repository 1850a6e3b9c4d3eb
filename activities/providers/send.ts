import { request } from "undici";

/** The part of `fetch` that a call to a provider needs. */
export type Send = (
  url: Parameters<typeof fetch>[0],
  init: RequestInit,
) => Promise<{ status: number; headers: Headers; body: AsyncIterable<Uint8Array> | null }>;

/**
 * Sends JSON for a streamed answer. `fetch` costs much more for each chunk, and gives up after five minutes of silence
 * whatever the config's deadlines are. No redirect is followed.
 */
export const sendForStream: Send = async (url, { method, headers, body, signal }) => {
  const answer = await request(url as string | URL, {
    method,
    headers: new Headers(headers),
    body: body as string,
    signal,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  return {
    status: answer.statusCode,
    headers: new Headers(answer.headers as Record<string, string>),
    body: answer.body,
  };
};

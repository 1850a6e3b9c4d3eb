import { readUpTo } from "../../infra/net/read-body.ts";
import { ChannelError } from "./adapter.ts";

export async function readAtMost(body: AsyncIterable<Uint8Array> | null, maxBytes: number) {
  const { bytes, cut } = await readUpTo(body, maxBytes);
  return cut ? undefined : bytes;
}

/** For an address that the platform gave. Gives nothing if the file is too large. */
export async function downloadAtMost(url: string, maxBytes: number, headers?: Record<string, string>) {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(60_000) });
  if (response.ok) return readAtMost(response.body, maxBytes);
  await response.body?.cancel();
  const words = `The platform answered ${response.status} for a file.`;
  throw response.status >= 500 || response.status === 429 ? new Error(words) : new ChannelError("rejected", words);
}

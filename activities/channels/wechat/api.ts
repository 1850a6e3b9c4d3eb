import { randomInt } from "node:crypto";
import { ChannelError } from "../adapter.ts";

/** The version of Tencent's own client whose protocol this follows, as text and as one byte a part. */
const protocol = { text: "2.4.9", packed: String(0x02_04_09) };

// -2 means that the reply window is used up, or that the bot is throttled for up to an hour.
const reasons: Record<number, ChannelError["reason"]> = { [-14]: "unauthorized", [-2]: "window_closed" };

/** Message ids are 64-bit numbers, which would be rounded. */
const keepIds = (key: string, value: unknown, context?: { source?: string }) =>
  key === "message_id" && typeof value === "number" ? context?.source : value;

/** A GET, or with a body a POST. */
export async function callWechat<Result>(
  { apiRoot, token }: { apiRoot: string; token?: string },
  path: string,
  body?: object,
  signal = AbortSignal.timeout(30_000),
): Promise<Result> {
  const response = await fetch(`${apiRoot}/ilink/bot/${path}`, {
    ...(body && {
      method: "POST",
      body: JSON.stringify({ ...body, base_info: { channel_version: protocol.text, bot_agent: "Perdure/1" } }),
    }),
    headers: {
      "content-type": "application/json",
      authorizationtype: "ilink_bot_token",
      "x-wechat-uin": btoa(String(randomInt(2 ** 32))),
      "ilink-app-id": "bot",
      "ilink-app-clientversion": protocol.packed,
      ...(token && { authorization: `Bearer ${token}` }),
    },
    signal,
  });
  const [text, refusal] = [await response.text(), `WeChat answered ${response.status}.`];
  if (response.status === 429)
    throw new ChannelError("rate_limited", refusal, Number(response.headers.get("retry-after") ?? 5) * 1000);
  if (response.status >= 500) throw new Error(refusal);
  if (!response.ok) throw new ChannelError(response.status === 401 ? "unauthorized" : "rejected", refusal);
  const answer = JSON.parse(text, keepIds) as Result & { ret?: number; errcode?: number; errmsg?: string };
  const code = answer.errcode || answer.ret;
  if (!code) return answer;
  const words = `WeChat: ${answer.errmsg || "refused"} (${code})`;
  if (code === -1) throw new Error(words);
  const reason = reasons[code] ?? "rejected";
  throw new ChannelError(
    reason,
    reason === "unauthorized" ? `${words}. Log in again with "perdure channels wechat-login".` : words,
  );
}

/** Gives nothing if the server held the request for longer than we wait, which is no failure in a long poll. */
export async function longPoll<Result>(request: (signal: AbortSignal) => Promise<Result>, stop?: AbortSignal) {
  const timeout = AbortSignal.timeout(45_000);
  const signal = AbortSignal.any(stop ? [stop, timeout] : [timeout]);
  try {
    return await request(signal);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}

import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { ChannelError } from "../adapter.ts";
import { remembered } from "../load-library.ts";

const reasons: [ChannelError["reason"], number[]][] = [
  ["rate_limited", [22009, 40034100]],
  ["window_closed", [304027, 304103, 40034005, 40034128]],
  // Muted, not in the group, not a friend, or refused by the user.
  ["rejected", [40054002, 40054003, 40054004, 40054013]],
];
const duplicate = 40054005;
const underReview = [304023, 304024];
const staleToken = 11244;
const tokenRateLimited = 100001;

/** QQ has two series of codes. A refusal has either or both, and may have a status of success. */
type Fault = { code?: number; err_code?: number; message?: string };

const post = (body?: object) => (body ? { method: "POST", body: JSON.stringify(body) } : {});
const json = { "content-type": "application/json" };

export function qqApi({ appId, appSecret, apiRoot, tokenUrl }: ConfigOf<"qq">) {
  const grant = remembered(async () => {
    const response = await fetch(tokenUrl, {
      ...post({ appId, clientSecret: appSecret }),
      headers: json,
      signal: AbortSignal.timeout(30_000),
    });
    if (response.status === 429 || response.status >= 500) throw new Error(`QQ answered ${response.status}.`);
    const answer = (await response.json()) as {
      access_token?: string;
      expires_in?: string;
      code?: number;
      message?: string;
    };
    if (!answer.access_token) {
      throw new ChannelError(
        answer.code === tokenRateLimited ? "rate_limited" : "unauthorized",
        `QQ: ${answer.message}`,
      );
    }
    // QQ issues a new token only in the old one's last minute.
    return { token: `QQBot ${answer.access_token}`, renewAt: Date.now() + (Number(answer.expires_in) - 45) * 1000 };
  });
  async function token() {
    if ((await grant()).renewAt < Date.now()) grant.forget();
    return (await grant()).token;
  }
  /** A GET, or with a body a POST. A send that QQ has seen before gives an empty object. */
  async function call<Result>(path: string, body?: object, renewed = false): Promise<Partial<Result>> {
    const headers = { ...json, authorization: await token() };
    const response = await fetch(apiRoot + path, { ...post(body), headers, signal: AbortSignal.timeout(60_000) });
    const answer = (await response
      .json()
      .catch((error: Error) => (response.ok ? Promise.reject(error) : {}))) as Result & Fault;
    const codes = [answer.err_code, answer.code].filter((code): code is number => Boolean(code));
    const isAmong = (known: number[]) => codes.some((code) => known.includes(code));
    if (response.ok && (codes.length === 0 || isAmong(underReview))) return answer;
    if (codes.includes(duplicate)) return {};
    const words = `QQ: ${answer.message ?? ""} (${codes[0] ?? response.status})`;
    if (response.status === 401 || codes.includes(staleToken)) {
      if (renewed) throw new ChannelError("unauthorized", words);
      grant.forget();
      return call(path, body, true);
    }
    const known = response.status === 429 ? "rate_limited" : reasons.find(([, each]) => isAmong(each))?.[0];
    if (!known && response.status >= 500) throw new Error(words);
    // Markdown is refused under many codes.
    const reason = known ?? (body && "markdown" in body ? "bad_format" : "rejected");
    throw new ChannelError(reason, words, Number(response.headers.get("retry-after") ?? 5) * 1000);
  }
  return { call, token, forgetToken: grant.forget };
}

export type QqApi = ReturnType<typeof qqApi>;

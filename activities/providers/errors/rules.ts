// Each rule reads an error's codes and messages as lower-case words: `rate_limit_error` is "rate limit error".
import type { FailureReason } from "../../../schema/failure.ts";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

/** Z.ai's messages follow the account's language, so only its numbers can be trusted. */
const reasonsByCode = new Map<string, FailureReason>([
  ["1113", "billing"],
  ["1211", "model_not_found"],
  ["1261", "context_overflow"],
  ["1301", "content_policy_blocked"],
  ["1302", "rate_limit"],
  ["1303", "rate_limit"],
  ["1304", "quota_exhausted"],
  ["1305", "overloaded"],
  ["1308", "quota_exhausted"],
  ["1309", "billing"],
  ["1310", "quota_exhausted"],
  ["1311", "billing"],
]);

const filtered = anyOf(
  /content (management )?(filter|polic|moderation)|responsible ai|usage polic|prohibited content|content exists risk/,
  /data inspection|(inappropriate|sensitive|unsafe) content|safety (system|filter|check|reason|setting)/,
  /\bflagged\b|considered high risk|guardrail intervened|violates usage|敏感|不安全/,
);
/** These go on to quote names from the request, which may be any words. */
const unsuited = /invalid (json )?schema|tool call validation|tool use failed|no endpoints found that support/;
const unpaid = anyOf(
  /insufficient (account )?(quota|balance|credit|fund)|(balance|credits?) (is |are )?(too low|insufficient|not enough|depleted|exhausted)/,
  /(more|out of|no|any|available|purchase|enough) credits|credit limit|exhausted balance|arrear|overdue|unpaid|recharge/,
  /payment (is )?(required|instrument)|key limit exceeded \(total|billing (error|hard limit|not active|disabled|to be enabled)|enable billing/,
  /exceeded current quota|extra usage is required|(subscription|plan|package|trial) (has )?expired|余额不足|欠费/,
  /requires? a (paid |pro )?(subscription|plan)|not included in your plan|usage not included|\blimit: 0\b/,
);
const limited = /limit|quota|throttl|too many|exhausted|allowance|allocation|budget|上限|限额/;
const longWindow = anyOf(
  /(per|\/) ?(\d+ )?(hour|day|week|month)|\b(hourly|daily|weekly|monthly|today|tomorrow|tpd|rpd|tph|rph)\b/,
  /(?<!(in|after|wait) )\b(\d+|five|seven) ?(hours?|days?)\b|by day|billing (cycle|period)|每日|今日|每周|每月|小时/,
);
const shortWindow = /(per|\/) ?(sec|min)|\b(tpm|rpm|rps|qps|qpm)\b|concurren|每分钟|并发/;
/** What a limit's message offers for money says nothing about the limit that was hit. */
const upsell = /\b(add \d+ credits|upgrade) to (unlock|get)[^.]*|need more tokens\?[^.]*/g;
/** Alibaba gives its per-minute token limit OpenAI's code for an empty account. */
const allocatedRate = /allocated quota exceeded(?<!free allocated quota exceeded)/;
const busy = anyOf(
  /overload|\bbusy\b|high (demand|traffic|load)|heavy (load|traffic)|(at|over|no|insufficient) capacity/,
  /capacity (temporarily )?exceeded|queue (is full|full|exceeded)|访问量过大|繁忙|负载/,
);
const outputCap = anyOf(
  /max(imum)? ?(completion |output |new )?tokens\W{0,3}(?<!\+.{0,20})(you requested|is too large|(value )?must be|should be|\d+ >)/,
  /range of max tokens|invalid max tokens|maximum allowed number of output tokens/,
);
const tooLong = anyOf(
  /context (length|window|size|limit|overflow)|maximum (prompt|input) length|model token limit|max model len/,
  /(prompt|input|request|payload|entity|conversation|messages?|body)( length| size)?( is| was| are)? too (long|large|big)/,
  /(prompt|input|request)( token count| tokens?| length| size| body| payload size)?( (of )?\(?\d+\)?)? (exceeds?|is longer)(?! (the |your )?(rate|quota))/,
  /too many (input|prompt|total text) (tokens|bytes)|reduce the length|range of input length|too large for model/,
  /(tokens in|size of) (the )?(prompt|request|message) exceed|total message (size|token length)|inputs\W+tokens \+|content\W+string too long|超长/,
);
const throttled = /rate ?limit|throttl|too many (requests|tokens|connections)|resource (has been )?exhausted|频率|限流/;
const unknownModel = anyOf(
  /(model|deployment)\b(?:(?!\. ).){0,160}?(not found|not exist|n't exist|decommissioned|no longer (available|supported))/,
  /(unknown|invalid|no such|unsupported|not a valid|(not|unable to) (find|access)) model\b|no endpoints found for/,
  /model (identifier|id|name) is invalid|模型不存在/,
);
const unauthorised = anyOf(
  /(invalid|incorrect|missing|expired|wrong|no) (x )?(api ?key|access token|bearer token|credentials|auth)/,
  /(api ?key|security token|access token)\b.{0,40}(invalid|not valid|expired|revoked|leaked|missing|not found)/,
  /authenticat|unauthori[sz]ed|not authori[sz]ed|permission (denied|error)|access denied|unrecognized client|expired token/,
);
const gaveUp = /timed? ?out|deadline (exceeded|expired)|超时/;
const brokenGateway = /upstream connect error|no healthy upstream|bad gateway/;
const malformed = /invalid (request|argument|param|prompt)|bad request|validation/;

const reasonsByStatus: Record<number, FailureReason> = {
  401: "auth",
  402: "billing",
  403: "auth",
  404: "model_not_found",
  408: "timeout",
  413: "context_overflow",
  424: "server_error",
  429: "rate_limit",
  503: "overloaded",
  504: "timeout",
  522: "timeout",
  524: "timeout",
  529: "overloaded",
};

/** The body's meaning outranks the status, and the first rule that holds wins. */
export function reasonFor(status: number | undefined, codes: string[], words: string): FailureReason {
  const relevant = words.replace(upsell, "");
  const says = (pattern: RegExp) => pattern.test(relevant);
  const byCode = codes.map((code) => reasonsByCode.get(code)).find(Boolean);
  const isLimit = status === 429 || status === 402 || says(limited);
  if (byCode) return byCode;
  if (says(unsuited)) return "invalid_request";
  if (says(allocatedRate) && !says(longWindow)) return "rate_limit";
  if (says(unpaid) && !(says(/\b(resets?|renews?|refreshe[sd])\b/) && says(longWindow))) return "billing";
  if (says(filtered)) return "content_policy_blocked";
  if (isLimit && says(longWindow)) return "quota_exhausted";
  if (isLimit && says(shortWindow)) return "rate_limit";
  if (says(/usage limit/)) return "quota_exhausted";
  if (says(/check your plan and billing/) && !says(throttled)) return "billing";
  if (says(busy)) return "overloaded";
  if (says(outputCap)) return "invalid_request";
  if (says(tooLong) && !(status === 429 && says(throttled))) return "context_overflow";
  if (says(throttled) || status === 429) return "rate_limit";
  if (says(unknownModel) && status !== 401) return "model_not_found";
  if (says(unauthorised) && status !== 402 && (status ?? 0) < 500) return "auth";
  if (says(gaveUp) && !says(malformed) && status !== 400) return "timeout";
  if (says(brokenGateway) && status !== 504) return "server_error";
  if (status) return reasonsByStatus[status] ?? (status < 500 ? "invalid_request" : "server_error");
  if (says(/service unavailable/)) return "overloaded";
  return says(malformed) ? "invalid_request" : "server_error";
}

// Each rule reads an error's codes and messages as lower-case words: `rate_limit_error` is "rate limit error".
import type { FailureReason } from "../../../schema/failure.ts";
import { limitWindow } from "./limit-window.ts";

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
  /(blocked|rejected|refused|stopped|filtered|denied)\b.{0,40}\b(safety|guardrail|moderation|harmful)|moderation blocked/,
  /(guardrails?|moderation|safety)\b.{0,30}\b(blocked|rejected|violation|triggered)|violat\w+ .{0,30}(guidelines|guardrail)/,
);
/** These go on to quote names from the request, which may be any words. */
const unsuited = anyOf(
  /invalid (json )?schema|tool call validation|tool use failed|no endpoints found that support/,
  /(does not|doesn't) support (tool|function|image|vision|thinking|system)|image (input|url) is (not|only) supported/,
  /image parse error|(invalid|unsupported) image|(process|decode|load) (the |input )?image|image: unknown format/,
);
const unpaid = anyOf(
  /insufficient (account )?(quota|balance|credit|fund)|(balance|credits?) (is |are )?(too low|insufficient|not enough|depleted|exhausted)/,
  /(more|out of|no|any|available|purchase|enough) credits|credit limit|exhausted balance|arrear|overdue|unpaid|recharge/,
  /payment (is )?(required|instrument)|key limit exceeded \(total|billing (error|hard limit|not active|disabled|to be enabled)|enable billing/,
  /exceeded current quota|extra usage is required|(subscription|plan|package|trial) (has )?expired|余额不足|欠费/,
  /requires? a (paid |pro )?(subscription|plan)|not included in your plan|usage not included|\blimit: 0\b/,
  /non ?payment|past due|\btop up\b|(negative|zero|no remaining) balance|balance is (negative|zero|empty)|payment (has )?failed/,
  /(subscription|trial) (period )?(has |is )?(ended|over|inactive)|no active subscription|(included|prepaid|all (of )?your) credits/,
  /(not active|inactive|suspended|deactivated|disabled)\b.{0,60}\b(billing|payment|invoice)|billing is (not enabled|disabled)/,
);
const limited = /limit|quota|throttl|too many|exhausted|allowance|allocation|budget|上限|限额/;
/** What a limit's message offers for money says nothing about the limit that was hit. */
const upsell =
  /\b(add \d+ credits|upgrade|top up|subscribe)\b[^.\n]{0,30}? (to (unlock|get|raise|increase)|for (higher|more))[^.\n]*|need more tokens\?[^.]*/g;
/** Alibaba gives its per-minute token limit OpenAI's code for an empty account. */
const allocatedRate = /allocated quota exceeded(?<!free allocated quota exceeded)/;
const busy = anyOf(
  /overload|\bbusy\b|high (demand|traffic|load|volume)|heavy (load|traffic)|\b(at|over|no|out of|insufficient) capacity/,
  /capacity (temporarily )?exceeded|queue (is full|full|exceeded)|访问量过大|繁忙|负载/,
);
const outputCap = anyOf(
  /max(imum)? ?(completion |output |new )?tokens\W{0,3}(?<!\+.{0,20})(you requested|is too large|(value )?must be|should be|\d+ >)/,
  /range of max tokens|invalid max tokens|maximum allowed number of output tokens/,
  /(?<!(\+|\band|\bplus) \W?)max (completion |output |new )?tokens\W{0,3}(of )?\d*\W{0,3}(cannot|can't|must not|may not|exceeds?|is (greater|larger|above|too high))/,
);
const tooLong = anyOf(
  /context (length|window|size|limit|overflow)|maximum (prompt|input) length|model token limit|max model len/,
  /(prompt|input|request|payload|entity|conversation|messages?|body)( length| size)?( is| was| are)? too (long|large|big)/,
  /(prompt|input|request)( token count| tokens?| length| size| body| payload size)?( (of )?\(?\d+\)?)? (exceeds?|is longer)(?! (the |your )?(rate|quota))/,
  /too many (input|prompt|total text) (tokens|bytes)|reduce the length|range of input length|too large for model/,
  /(tokens in|size of) (the )?(prompt|request|message) exceed|total message (size|token length)|inputs\W+tokens \+|content\W+string too long|超长/,
  /too many tokens\W+(in|for) (the |this |your )?(request|prompt|input|context|conversation|model)/,
  /\b(prompt|input|conversation|messages|history)s?\b.{0,60}(exceeds?|at most|less than|more than|longer than).{0,40}\btokens/,
  /\b(prompt|input|request|conversation|messages) (has|have|contains?|is|of) \d+ tokens|sequence length/,
);
/** In a 429, or without a status, this is about a rate. */
const tooManyTokens =
  /too many tokens(?!.*\b(wait|again))|tokens? limit (is |was )?(exceeded|reached)|\d+ tokens > \d+/;
const throttled = /rate ?limit|throttl|too many (requests|tokens|connections)|resource (has been )?exhausted|频率|限流/;
const unknownModel = anyOf(
  // What stands between the two is the model's name, and no other subject.
  /\b(model|deployment)\b(?:(?!\. |: .*: |\b(returned|errors?|tool|file|function|parameter)\b).){0,160}?(not found|not exist|n't exist|decommissioned|no longer (available|supported))/,
  /(?<!(for|with|by|on|in) (this |the )?)\bmodel( (?!is )\S+( \S+){0,4}?)? (is not (available|supported)(?! (for|with|when))|has been (retired|removed|deprecated))/,
  /(unknown|invalid|no such|unsupported|not a valid|(not|unable to) (find|access)) model\b|no endpoints found for/,
  /model (identifier|id|name) is invalid|模型不存在/,
);
const unauthorised = anyOf(
  /(invalid|incorrect|missing|expired|wrong|no) (x )?(api ?key|access token|bearer token|credentials|auth)/,
  /(api ?key|security token|access token)\b.{0,40}(invalid|not valid|expired|revoked|leaked|missing|not found)/,
  /authenticat|unauthori[sz]ed|not authori[sz]ed|permission (denied|error)|access denied|unrecognized client|expired token/,
  /(organi[sz]ation|account|project|api key) (has been|is|was) (disabled|deactivated|suspended|banned|revoked)/,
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
  const lines = relevant.split("\n");
  const window = limitWindow(
    lines.slice(0, codes.length),
    lines.slice(codes.length).flatMap((line) => line.split(/[.!?;] |。/)),
  );
  if (byCode) return byCode;
  if (says(unsuited)) return "invalid_request";
  if (says(allocatedRate) && window !== "long") return "rate_limit";
  if (says(unpaid) && !(says(/\b(resets?|renews?|refreshe[sd])\b/) && window === "long")) return "billing";
  if (says(filtered)) return "content_policy_blocked";
  if (isLimit && window) return window === "long" ? "quota_exhausted" : "rate_limit";
  if (says(/usage limit/)) return "quota_exhausted";
  if (says(/check your plan and billing/) && !says(throttled)) return "billing";
  if (says(busy)) return "overloaded";
  if (says(outputCap)) return "invalid_request";
  if (says(tooLong) && !(status === 429 && says(throttled))) return "context_overflow";
  if (says(tooManyTokens) && [400, 413, 422].includes(status ?? 0)) return "context_overflow";
  if (says(throttled) || status === 429) return "rate_limit";
  if (says(unknownModel) && status !== 401) return "model_not_found";
  if (says(unauthorised) && status !== 402 && (status ?? 0) < 500) return "auth";
  if (says(gaveUp) && !says(malformed) && status !== 400) return "timeout";
  if (says(brokenGateway) && status !== 504) return "server_error";
  if (says(/internal (server )?error/) && status === 503) return "server_error";
  if (status) return reasonsByStatus[status] ?? (status < 500 ? "invalid_request" : "server_error");
  if (says(/service unavailable/)) return "overloaded";
  return says(malformed) ? "invalid_request" : "server_error";
}

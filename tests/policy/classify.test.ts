import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { classify } from "../../activities/providers/errors/classify.ts";
import { failures } from "../../schema/failure.ts";

const now = Date.parse("2027-03-01T12:00:00Z");
const of = (status, error, headers = {}) =>
  classify({ status, headers: new Headers(headers), body: JSON.stringify({ error }) }, now);

/** A status, or none inside a stream, and the body's `error`. The wordings are model-written, in vendors' manner. */
const cases = {
  auth: [
    [400, "Incorrect API key provided: ab***yz."],
    [400, { message: "API key expired. Please renew the API key.", status: "INVALID_ARGUMENT" }],
    [403, "You don't have access to the model with the specified model ID."],
    [403, "User is not authorized to perform: bedrock:InvokeModelWithResponseStream"],
    [403, "The request signature we calculated does not match the signature you provided."],
    [403, { code: "unsupported_country_region_territory", message: "Country, region, or territory not supported" }],
    [401, "Access denied due to invalid subscription key or wrong API endpoint."],
    [401, "User not found."],
    [undefined, { type: "authentication_error", message: "No." }],
  ],
  billing: [
    [402, "Insufficient Balance"],
    [402, "Upgrade to go on."],
    [403, "Your team has either used all available credits or reached its monthly spending limit."],
    [429, "You exceeded your current quota, please check your plan and billing details."],
    [429, "Your account is suspended, please recharge it."],
    [400, { code: "billing_hard_limit_reached", message: "Stopped." }],
    [403, { status: "PERMISSION_DENIED", message: "This API method requires billing to be enabled." }],
    [403, "Key limit exceeded (total limit). Manage it in your settings."],
    [500, { message: "insufficient balance (1008)" }],
    [undefined, { type: "insufficient_quota", message: "You exceeded your current quota." }],
  ],
  rate_limit: [
    [429, ""],
    [429, "Request too large for gpt-x on tokens per min (TPM): Limit 30000, Requested 31000."],
    [
      429,
      {
        status: "RESOURCE_EXHAUSTED",
        message: "You exceeded your current quota, check your plan and billing details.",
      },
    ],
    [429, "Rate limit reached on requests per min (RPM). Add a payment method to your account to raise it."],
    [429, "Rate limit exceeded: free-models-per-min. Add 10 credits to unlock 1000 requests per day."],
    [429, { code: "insufficient_quota", message: "Allocated quota exceeded, please increase your quota limit." }],
    [400, "Too many concurrent requests."],
    [503, "Too many connections, please wait before trying again."],
    [undefined, { name: "ThrottlingException", message: "Too many tokens, please wait." }],
    [undefined, { code: 429, message: "Provider returned error" }],
  ],
  quota_exhausted: [
    [429, "Too many tokens per day, please wait before trying again."],
    [429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more."],
    [429, "Rate limit reached on requests per day (RPD). Add a payment method to your account to raise it."],
    [429, "You are using a trial key, which is limited to 1000 API calls / month."],
    [429, "Rate limit of 50 per 86400s exceeded for UserByModelByDay."],
    [403, "You've reached your usage limit for this billing cycle."],
    [429, "Exceeded the token rate limit. Please retry after 86400 seconds."],
    [429, { code: "1310", message: "已达到使用上限" }],
    [402, "You have used up your daily free allocation."],
  ],
  overloaded: [
    [429, "The engine is currently overloaded, please try again later"],
    [429, "Service tier capacity exceeded for this model."],
    [429, "We're experiencing high traffic right now!"],
    [500, { type: "api_error", message: "Overloaded" }],
    [undefined, { name: "ServiceUnavailableException", message: "Unable to process your request." }],
  ],
  timeout: [
    [524, "A timeout occurred"],
    [408, ""],
    [503, { status: "UNAVAILABLE", message: "Deadline expired before operation could complete." }],
    [undefined, { name: "ModelTimeoutException", message: "Try your request again." }],
  ],
  context_overflow: [
    [400, "input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000"],
    [400, "Range of input length should be [1, 129024]"],
    [400, "Input length (265330) exceeds model's maximum context length (262144)."],
    [400, "prompt token count of 130000 exceeds the limit of 128000"],
    [400, "Request payload size exceeds the limit: 20971520 bytes."],
    [400, { code: "string_above_max_length", message: "Invalid 'messages[1].content': string too long." }],
    [422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193."],
    [500, "the request exceeds the available context size, try increasing it"],
  ],
  model_not_found: [
    [400, "Model Not Exist"],
    [400, "vendor/nothing-1.5 is not a valid model ID"],
    [400, "The model `old-70b` has been decommissioned and is no longer supported."],
    [400, "Invalid model: large-3"],
    [404, "The model `x` does not exist or you do not have access to it."],
    [404, { code: "DeploymentNotFound", message: "Nothing here." }],
    [404, 'model "llama9" not found, try pulling it first'],
  ],
  content_policy_blocked: [
    [400, { code: "data_inspection_failed", message: "Input data may contain inappropriate content." }],
    [400, "Output blocked by content filtering policy"],
    [403, "This model requires moderation. Your input was flagged for violence."],
    [400, { code: "invalid_prompt", message: "Your prompt may violate our usage policy." }],
  ],
  invalid_request: [
    [400, "max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens"],
    [400, "max_tokens is too large: 50000. This model supports at most 16384 completion tokens."],
    [400, "`max_tokens` must be less than or equal to `8192`, which is less than the `context_window` for this model"],
    [400, "Invalid schema for function 'daily_limit': 'timeout' is not of type 'object'."],
    [400, "Invalid 'tools[0].function.name': string too long."],
    [400, "Invalid value: 'daily limit reached, retry after 30 days'."],
    [400, "tools.0.input_schema.properties.weekly_quota: Extra inputs are not permitted"],
    [400, "library/tiny does not support tools"],
    [404, "No endpoints found that support tool use."],
    [400, { message: "Failed to call a function.", failed_generation: "rate limit, insufficient balance" }],
  ],
  server_error: [
    [500, "The server had an error while processing your request."],
    [500, "model requires more system memory than is available"],
    [503, "upstream connect error or disconnect/reset before headers"],
    [424, { name: "ModelErrorException", message: "The model produced an invalid sequence." }],
    [undefined, { type: "api_error", message: "Internal server error" }],
  ],
};

for (const [reason, errors] of Object.entries(cases)) {
  test(`errors that mean ${reason}`, () => {
    const wrong = errors.map(([status, error]) => [of(status, error).reason, error]).filter(([got]) => got !== reason);
    assert.deepEqual(wrong, []);
  });
}

test("a wait comes from the header, else a field, else the message", () => {
  const waits = [
    [2000, { message: "Try again in 9s.", retry_after: 5 }, { "retry-after": "2" }],
    [5000, { message: "Try again in 9s.", retry_after: 5 }],
    [9000, "Try again in 9s.", { "retry-after": "soon" }],
    [90_000, "Slow down.", { "retry-after": "Mon, 01 Mar 2027 12:01:30 GMT" }],
    [120, "Please try again in 120ms."],
    [3_723_500, "Please try again in 1h2m3.5s."],
    [7_500_000, "Your quota will reset after 2 hours and 5 minutes."],
    [30_000, "Please wait 30 seconds before retrying."],
    [60_000, { message: "Slow down.", resets_at: now / 1000 + 60 }],
    [60_000, { message: "Slow down.", metadata: { headers: { "X-RateLimit-Reset": String(now + 60_000) } } }],
    [3_600_000, "The limit resets at 2027-03-01T21:00:00+08:00."],
    [3_600_000, "The limit resets at 2027-03-01 21:00:00 UTC+8."],
    [undefined, "The limit resets at 2027-03-01 21:00:00."],
    [undefined, "You will regain access on 2020-01-01 at 00:00 UTC."],
    [undefined, "Slow down.", { "retry-after": "-5" }],
  ];
  assert.deepEqual(
    waits.map(([, error, headers]) => of(429, error, headers).retryAfterMs),
    waits.map(([ms]) => ms),
  );
});

test("any body gets a known reason, a usable wait or none, and a message that can be stored", () => {
  const body = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json(),
    fc.record({
      error: fc.dictionary(fc.constantFrom("message", "code", "details", "retry_after", "resets_at"), fc.jsonValue()),
    }),
  );
  const property = fc.property(
    fc.option(fc.integer({ min: 300, max: 599 }), { nil: undefined }),
    body,
    (status, given) => {
      const { reason, retryAfterMs = 0, message } = classify({ status, body: given }, now);
      assert.ok(reason in failures && Number.isSafeInteger(retryAfterMs) && retryAfterMs >= 0);
      assert.ok(message.isWellFormed() && !message.includes("\0") && message.length <= 2000);
    },
  );
  return fc.assert(property, { seed: 3, numRuns: 1000 });
});

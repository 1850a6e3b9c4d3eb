import type { WebClient } from "@slack/web-api";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { ChannelError } from "../adapter.ts";
import { loadLibrary, remembered } from "../load-library.ts";

export const packages = "@slack/web-api@8 @slack/socket-mode@3";

const quiet = () => {};

/** Failures reach the channel's status. The library's own log would print them again, with payloads. */
export const logger = {
  debug: quiet,
  info: quiet,
  warn: quiet,
  error: quiet,
  setLevel: quiet,
  setName: quiet,
  getLevel: () => "error" as never,
};

export const clientOptions = ({ apiRoot }: ConfigOf<"slack">) => ({
  slackApiUrl: apiRoot,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  timeout: 30_000,
});

const reasons: [RegExp, ChannelError["reason"]][] = [
  [/^(invalid_auth|not_authed|account_inactive|token_(revoked|expired)|not_allowed_token_type)$/, "unauthorized"],
  [/^(invalid_blocks|msg_blocks_too_)/, "bad_format"],
  [/^(message_not_found|cant_update_message|edit_window_closed)$/, "message_gone"],
  [/^rate_?limited$/, "rate_limited"],
];
const passing = /^(internal_error|fatal_error|service_unavailable|request_timeout)$/;

export function slackApi(config: ConfigOf<"slack">) {
  const load = remembered(async () => {
    const library = await loadLibrary(import("@slack/web-api"), packages);
    return { library, client: new library.WebClient(config.token, { ...clientOptions(config), logger }) };
  });
  return async <Result>(request: (client: WebClient) => Promise<Result>): Promise<Result> => {
    const { library, client } = await load();
    try {
      return await request(client);
    } catch (error) {
      if (error instanceof library.WebAPIRateLimitedError) {
        throw new ChannelError("rate_limited", "Slack asks for a pause.", error.retryAfter * 1000);
      }
      if (!(error instanceof library.WebAPIPlatformError) || passing.test(error.data.error)) throw error;
      const reason = reasons.find(([codes]) => codes.test(error.data.error))?.[1] ?? "rejected";
      throw new ChannelError(reason, `Slack: ${error.data.error}`);
    }
  };
}

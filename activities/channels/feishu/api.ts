import type { Client } from "@larksuiteoapi/node-sdk";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { ChannelError } from "../adapter.ts";
import { loadLibrary, remembered } from "../load-library.ts";

export const loadSdk = (): Promise<typeof import("@larksuiteoapi/node-sdk")> =>
  loadLibrary(import("@larksuiteoapi/node-sdk"), "@larksuiteoapi/node-sdk@1");

const quiet = () => {};

/** The library would log a failed request whole, secret and all. */
export const logger = { error: quiet, warn: quiet, info: quiet, debug: quiet, trace: quiet };

export const clientOptions = ({ appId, appSecret, apiRoot }: ConfigOf<"feishu">) => ({
  appId,
  appSecret,
  domain: apiRoot,
  logger,
});

const reasons: Record<number, ChannelError["reason"]> = {
  10003: "unauthorized",
  10014: "unauthorized",
  230011: "message_gone",
  230031: "message_gone",
  230110: "message_gone",
  230020: "rate_limited",
  99991400: "rate_limited",
  230025: "bad_format",
  230099: "bad_format",
};
const staleToken = 99991663;
const stillSending = 230049;

type Failure = Error & {
  response?: { status: number; headers: Record<string, string | undefined>; data?: { code?: number; msg?: string } };
};

function classify({ message, response }: Failure): Error {
  if (!response && message.includes("tenant_access_token")) {
    return new ChannelError("unauthorized", "Feishu refuses the app's id and secret.");
  }
  const { code = 0, msg = message } = response?.data ?? {};
  // The library's error holds the request, with its token.
  if (!response || response.status >= 500 || code === stillSending) return new Error(`Feishu: ${msg}`);
  const reason = response.status === 429 ? "rate_limited" : (reasons[code] ?? "rejected");
  return new ChannelError(
    reason,
    `Feishu: ${msg} (${code})`,
    Number(response.headers["x-ogw-ratelimit-reset"] ?? 1) * 1000,
  );
}

export function feishuApi(config: ConfigOf<"feishu">) {
  const client = remembered(async () => {
    const sdk = await loadSdk();
    sdk.defaultHttpInstance.defaults.timeout = 30_000;
    return new sdk.Client({ ...clientOptions(config), cache: new sdk.DefaultCache() });
  });
  return async function call<Result>(request: (client: Client) => Promise<Result>, renewed = false): Promise<Result> {
    const current = await client();
    try {
      return await request(current);
    } catch (error) {
      if ((error as Failure).response?.data?.code !== staleToken || renewed) throw classify(error as Failure);
      client.forget();
      return call(request, true);
    }
  };
}

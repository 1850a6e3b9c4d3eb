import type { REST } from "@discordjs/rest";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import { ChannelError } from "../adapter.ts";
import { loadLibrary, remembered } from "../load-library.ts";

export const packages = "@discordjs/rest@2 @discordjs/ws@2";

const reasons: Record<string, ChannelError["reason"]> = { 10008: "message_gone", 50035: "bad_format" };

export function discordApi({ token, apiRoot }: ConfigOf<"discord">) {
  const load = remembered(async () => {
    const library = await loadLibrary(import("@discordjs/rest"), packages);
    return { library, rest: new library.REST({ api: apiRoot, retries: 0, rejectOnRateLimit: () => true }) };
  });
  return async <Result>(request: (rest: REST) => Promise<Result>): Promise<Result> => {
    const { library, rest } = await load();
    try {
      // The library forgets its token at a 401.
      return await request(rest.setToken(token));
    } catch (error) {
      if (error instanceof library.RateLimitError) {
        throw new ChannelError("rate_limited", "Discord asks for a pause.", error.retryAfter);
      }
      if (!(error instanceof library.DiscordAPIError)) throw error;
      const reason = error.status === 401 ? "unauthorized" : (reasons[error.code] ?? "rejected");
      throw new ChannelError(reason, `Discord: ${error.message}`);
    }
  };
}

import type { ProviderConfig } from "../../schema/config.ts";
import { traitsOf } from "../../schema/config/providers.ts";
import type { ModelRequest } from "./provider.ts";

/** `usually` is whether this model is known to take what asks for caching. The config can say otherwise. */
export const asksForCache = (settings: ProviderConfig, request: ModelRequest, usually: boolean): boolean =>
  request.cacheKey !== undefined && (traitsOf(settings, request.model).promptCache ?? usually);

/**
 * The messages that get a breakpoint: the last, and the one that ended the request before. A provider looks back only
 * 20 blocks from a breakpoint, and a step with many calls adds more.
 */
export function breakpoints<Message extends { role?: string }>(messages: Message[]): Message[] {
  const answered = messages[messages.findLastIndex(({ role }) => role === "assistant") - 1];
  return [answered?.role === "user" ? answered : undefined, messages.at(-1)].filter((each) => each !== undefined);
}

import { GrammyError, HttpError } from "grammy";
import { ChannelError } from "../adapter.ts";

export const says = (error: unknown, words: RegExp): boolean => error instanceof Error && words.test(error.message);

/** Throws what the pipeline understands. A network error's own message holds the URL, and so the token. */
export function rethrow(error: unknown): never {
  if (error instanceof HttpError) {
    const { code, name } = error.error as NodeJS.ErrnoException;
    if (says(error.error, /timed out/)) throw new Error("Telegram did not answer in time.");
    throw new Error(`Telegram could not be reached (${code ?? name}).`);
  }
  if (!(error instanceof GrammyError)) throw error;
  const { error_code: status, description, parameters } = error;
  const message = `Telegram answered ${status}: ${description}`;
  if (status === 429) throw new ChannelError("rate_limited", message, 1000 * (parameters.retry_after ?? 1));
  if (status === 401 || status === 404) throw new ChannelError("unauthorized", message);
  if (status !== 400 && status !== 403) throw new Error(message);
  if (/entit(y|ies)|wrong http url/i.test(description)) throw new ChannelError("bad_format", message);
  const isGone = /message to edit not found|message can't be edited/i.test(description);
  throw new ChannelError(isGone ? "message_gone" : "rejected", message);
}

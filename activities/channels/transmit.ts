import { uuidOf } from "../../infra/digests.ts";
import { type Adapter, type Button, ChannelError, type Chunk, type Content, type Envelope } from "./adapter.ts";
import type { Thread } from "./threads.ts";

export const isBecause = (error: unknown, reason: ChannelError["reason"]): error is ChannelError =>
  error instanceof ChannelError && error.reason === reason;

/** `name` is the same on every attempt at one message. Throws if the reply window is closed. */
export function envelopeFor(adapter: Adapter, thread: Thread, name: string): Envelope {
  const { place, replyRef: ref, replies } = thread;
  const window = adapter.replyWindow?.(place);
  if (window && (thread.heardAgoMs >= window.ms || replies >= window.messages)) {
    throw new ChannelError("window_closed", "The platform's reply window is closed.");
  }
  const key = uuidOf(thread.id + name);
  return { place, key, replyTo: ref === null ? undefined : { ref, sequence: replies + 1 } };
}

function orPlain<Result>(chunk: Chunk, buttons: Button[] | undefined, put: (content: Content) => Promise<Result>) {
  const attempt = (form: keyof Chunk) => put({ text: chunk[form], form, buttons });
  return attempt("formatted").catch((error: Error) =>
    isBecause(error, "bad_format") ? attempt("plain") : Promise.reject(error),
  );
}

export const sendChunk = (adapter: Adapter, envelope: Envelope, chunk: Chunk, buttons: Button[] = []) =>
  orPlain(chunk, adapter.buttons && buttons.length > 0 ? buttons : undefined, (content) =>
    adapter.send(envelope, content),
  );

/** Says whether the message could be edited. */
export async function editChunk({ editing }: Adapter, { place }: Thread, id: string, chunk: Chunk): Promise<boolean> {
  if (!editing) return false;
  return orPlain(chunk, undefined, (content) => editing.edit(place, id, content)).then(
    () => true,
    (error: Error) => (isBecause(error, "message_gone") ? false : Promise.reject(error)),
  );
}

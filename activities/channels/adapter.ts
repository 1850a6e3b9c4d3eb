/** A chat on the platform, or a topic or thread within it. Each has a session of its own. */
export interface Place {
  chatId: string;
  topicId?: string;
  isGroup: boolean;
}

export interface IncomingFile {
  /** What `download` needs. It is stored until the message has been handled. */
  ref: string;
  name: string;
  mediaType: string;
  bytes?: number;
  /** A voice note, which is transcribed unless the platform has done that. */
  voice?: { transcript?: string };
}

interface Incoming {
  /** The same on every delivery of the event, and unique within the bot. */
  id: string;
  place: Place;
  sender: { id: string; name: string; isBot?: boolean };
}

export interface IncomingMessage extends Incoming {
  type: "message";
  /** Without the mention of the bot. A command is text that starts with `/`. */
  text: string;
  /** It mentions the bot, or replies to it. Only groups need this. */
  mentioned: boolean;
  files: IncomingFile[];
  quote?: { text: string; author?: string };
  /** What a reply must carry, such as a message id or a context token. Sends get the latest, as `replyTo.ref`. */
  replyRef?: string;
}

export interface IncomingPress extends Incoming {
  type: "press";
  /** The `data` of the button. */
  data: string;
  /** What `answerPress` needs. */
  pressRef?: string;
}

/** Plain JSON. An event of any other kind is left out by the adapter, and so acknowledged and ignored. */
export type ChannelEvent = IncomingMessage | IncomingPress;

/** One platform message. Both forms are within the platform's limit, and neither can ping anyone. */
export interface Chunk {
  formatted: string;
  plain: string;
}

export interface Button {
  /** At most 40 characters. */
  label: string;
  /** At most 64 ASCII characters. */
  data: string;
}

export interface Content {
  /** One form of a chunk. */
  text: string;
  form: keyof Chunk;
  /** At most 10, and only if the adapter has `buttons`. An edit without any removes those that were there. */
  buttons?: Button[];
}

export interface Envelope {
  place: Place;
  /** A UUID that is the same on every attempt to send this message, for platforms that deduplicate. */
  key: string;
  /** The latest `replyRef` here. `sequence` counts what was sent since, from 1, and a retry keeps its number. */
  replyTo?: { ref: string; sequence: number };
}

export interface Listener {
  /** As last committed, by this worker or the one that held the connection before. */
  offset: string | undefined;
  /** Stores events and offset together. Acknowledge only once it has resolved. Calls are committed in order. */
  commit(events: ChannelEvent[], offset?: string): Promise<void>;
  /** Call it when the platform has accepted the connection, so that the status says so. */
  connected(): void;
  signal: AbortSignal;
}

/**
 * All that differs between platforms. Making one does no I/O. Its library's retries are off: a refusal is thrown as a
 * `ChannelError`, and any other error counts as passing.
 */
export interface Adapter {
  buttons: boolean;
  /** How long after a user's message, and with how many messages, the bot may reply. Absent if there is no limit. */
  replyWindow?(place: Place): { ms: number; messages: number };

  /** Checks the credentials, and gives the bot's name. */
  identify(): Promise<string>;
  /**
   * Present if the config asks for a webhook. It throws a 401 `Refusal`, before parsing, unless the signature is right.
   * `answer` is the JSON to answer with once the events are committed, such as a challenge.
   */
  webhook?(request: { headers: Headers; body: Buffer }): Promise<{ events: ChannelEvent[]; answer?: unknown }>;
  /** Tells the platform where the webhook is. It is called when a worker takes the channel. */
  register?(): Promise<unknown>;
  /** Present if the config asks for a long poll or socket. Runs until aborted. If it ends sooner, it is called again. */
  listen?(listener: Listener): Promise<void>;
  /** Gives nothing if the file is larger than `maxBytes`, and then stops reading. */
  download(file: IncomingFile, maxBytes: number): Promise<Buffer | undefined>;
  /** Tells the person who pressed a button what came of it. */
  answerPress?(press: IncomingPress, text: string): Promise<void>;

  /** Pure. Blank text gives no chunks. */
  render(markdown: string): Chunk[];
  /** Gives the message's id. A send that the platform reports as a duplicate has succeeded. */
  send(envelope: Envelope, content: Content): Promise<string>;
  sendFile(envelope: Envelope, file: { name: string; mediaType: string; data: Buffer }): Promise<string>;
  /** Absent if the platform cannot edit. An edit that changes nothing has succeeded. */
  editing?: {
    /** The least time between edits of a streamed reply. */
    everyMs(place: Place): number;
    edit(place: Place, messageId: string, content: Content): Promise<void>;
  };
}

/**
 * - `rate_limited`: tried again after `retryAfterMs`.
 * - `bad_format`: the formatting was refused, so the plain form is sent.
 * - `window_closed`: held until the user's next message.
 * - `message_gone`: the message to edit was deleted, so a new one is sent.
 * - `unauthorized`: the token is wrong or revoked. The delivery fails.
 * - `rejected`: the bot is blocked, the chat is gone, or no retry can succeed for another reason. The delivery fails.
 */
type Reason = "rate_limited" | "bad_format" | "window_closed" | "message_gone" | "unauthorized" | "rejected";

/** Its message is shown to users, so it must hold no secret. */
export class ChannelError extends Error {
  readonly reason: Reason;
  readonly retryAfterMs: number | undefined;

  constructor(reason: Reason, message: string, retryAfterMs?: number) {
    super(message);
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
  }
}

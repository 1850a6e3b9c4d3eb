import type { Platform } from "../../../schema/config/channels/index.ts";

/** What a person does. A private chat has no `group`. Ids are strings of digits, which a mock may use as they are. */
export interface Said {
  from: string;
  group?: string;
  /** A forum topic, on Telegram. */
  topic?: number;
  text?: string;
  /** Mentions the bot. */
  mention?: boolean;
  fromBot?: boolean;
  /** The text of the message that this replies to. */
  quote?: string;
  file?: { kind: "photo" | "file" | "voice"; name: string; mediaType: string; data: Buffer };
}

/** A message of the bot, as it stands after its edits. */
export interface Shown {
  id: string;
  /** What a reader sees: markup removed, escapes undone. */
  text: string;
  formatted: boolean;
  buttons: { label: string; data: string }[];
  file?: Buffer;
  edits: number;
  /** The platform would notify everyone in the chat. */
  pingsEveryone: boolean;
}

/** An event that was handed to the bot. */
export interface Delivered {
  /** Delivers the same event again, as the platform would. */
  again(): Promise<void>;
}

/** Each is answered in the platform's own words. */
export type Fault = "rate_limited" | "bad_format" | "blocked" | "revoked";

/** One platform, on loopback. It refuses what the platform refuses: long texts, bad markup, wrong tokens. */
export interface MockPlatform {
  platform: Platform;
  /** The channel's config, less the settings that all platforms share. */
  config: Record<string, unknown>;
  can: {
    buttons: boolean;
    edit: boolean;
    groups: boolean;
    quotes: boolean;
    /** A repeated send shows no second message. */
    dedupe: boolean;
    /** False if all that the bot sends is plain. */
    format: boolean;
  };
  /** Says where webhooks go. It is called before any event. */
  attach(inboundUrl: string): void;

  /** Resolves once a webhook is answered. For a poll or socket it may resolve at once: the event waits for the bot. */
  say(said: Said): Promise<Delivered>;
  press(by: { from: string; group?: string }, message: Shown, data: string): Promise<Delivered>;
  /** Delivers an event of a type that no adapter knows. */
  sendUnknown(): Promise<void>;
  /** With a webhook: posts a message with that signature, and gives the status. */
  forge?(said: Said, signature: "wrong" | "missing"): Promise<number>;

  /** The bot's messages in a group, or in the private chat with a person, oldest first. */
  shown(chat: string): Shown[];
  /**
   * Refuses sends and edits in that chat until the returned function is called. `rate_limited` refuses just one, and
   * asks for a wait of 1 s. `bad_format` refuses only formatted ones.
   */
  fail(chat: string, fault: Fault): () => void;
  /** With a reply window: closes it in that chat, until the next message there. */
  closeWindow?(chat: string): void;
  /** What the bot did that the platform forbids, such as a text over the limit or a retry before the wait was over. */
  violations: string[];
  close(): Promise<void>;
}

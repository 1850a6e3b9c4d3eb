import { streamCleaner } from "../../schema/clean.ts";
import { endlessFence, openFence, Scanner } from "./scanner.ts";
import type { TextCall } from "./text-calls.ts";

export interface Screen {
  show(text: string): void;
  /** All that was shown so far has turned out to be reasoning. */
  retract(): void;
}

/** Text that begins with whitespace is held for this many characters, in case a block follows and it is trimmed. */
const leadPatience = 200;

/** Takes reasoning and tool calls out of streamed text. Text that has neither passes unchanged. */
export class Normaliser {
  /** Shows nothing until the reasoning is over. */
  holding: boolean;
  readonly #screen: Screen;
  readonly #clean = streamCleaner();
  readonly #scanner: Scanner;
  readonly #patience: number;
  readonly #json: boolean;
  #calls: TextCall[] = [];
  #salvage = false;
  #cut = false;
  #orphans = 0;
  // What is not shown yet: the first whitespace (unknown until something visible comes), text, and the last whitespace.
  #lead: string | undefined;
  #body = "";
  #trail = "";

  /** `after` is text that an earlier attempt showed, and this one carries on. With `json`, a value is expected. */
  constructor(screen: Screen, { holding = false, after = "", json = false } = {}) {
    this.#screen = screen;
    this.holding = holding;
    this.#json = json;
    this.#patience = after ? 0 : leadPatience;
    this.#scanner = new Scanner({
      text: (text) => this.#text(text),
      reasoningBlock: () => {
        this.#cut = true;
        if (this.#lead === undefined) this.holding = false;
      },
      callBlock: (markup, calls) => {
        if (!this.#salvage) return this.#text(markup);
        this.#cut = true;
        for (const call of calls) this.#calls.push(call);
      },
      orphanCloser: (tag, alone) => (++this.#orphans > 1 || alone ? this.#startOver() : this.#text(tag)),
    });
    if (after) this.#scanner.fence = openFence(after);
  }

  push(delta: string): void {
    this.#scanner.push(this.#clean(delta));
  }

  /** Shows the rest and, with `salvage`, gives the calls that the text held. */
  end({ salvage, mayClose }: { salvage: boolean; mayClose: boolean }): TextCall[] {
    this.#salvage = salvage;
    this.#scanner.end(mayClose);
    if (this.#body) this.#release();
    if (!this.#cut && this.#trail) this.#screen.show(this.#trail);
    return this.#calls;
  }

  /** The stream broke. Shows what is known to be text, so that the next attempt carries on from there. */
  breakOff(): void {
    this.#scanner.breakOff();
    if (this.holding || this.#lead === undefined) return;
    this.#body += this.#trail;
    this.#trail = "";
    if (this.#body) this.#release();
  }

  /** The stream has gone quiet after a word. Its space is shown, so that a takeover does not run two words together. */
  pause(): void {
    if (this.holding || this.#lead === undefined || this.#body || this.#trail !== " ") return;
    this.#screen.show(this.#trail);
    this.#trail = "";
  }

  #text(text: string): void {
    const visible = text.trimEnd();
    if (visible === "") return void (this.#trail += text);
    let added = this.#trail + visible;
    this.#trail = text.slice(visible.length);
    if (this.#lead === undefined) {
      this.#lead = added.slice(0, added.length - added.trimStart().length);
      added = added.slice(this.#lead.length);
      // Tags inside a value's strings are data.
      if (this.#json && !this.holding && /^["[{]/.test(added)) this.#scanner.fence = endlessFence;
    }
    this.#body += added;
    const mayBeTrimmed = this.#lead !== "" && !this.#cut && this.#body.length <= this.#patience;
    if (!this.holding && !mayBeTrimmed) this.#release();
  }

  #release(): void {
    this.#screen.show(this.#cut ? this.#body : this.#lead! + this.#body);
    this.#lead = this.#body = "";
  }

  #startOver(): void {
    this.#screen.retract();
    this.#calls = [];
    this.#cut = true;
    this.holding = false;
    this.#lead = undefined;
    this.#body = this.#trail = "";
  }
}

/** A whole response's text, for calls that offer no tools. With `json`, a value is expected. */
export function withoutReasoning(response: string, { json = false } = {}): string {
  let text = "";
  const normaliser = new Normaliser({ show: (more) => void (text += more), retract: () => void (text = "") }, { json });
  normaliser.push(response);
  normaliser.end({ salvage: false, mayClose: false });
  return text;
}

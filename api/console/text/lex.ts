import { Lexer, type Token } from "marked";
import { mathTokens } from "./math-tokens.ts";

const maxLength = 200_000;
const maxDepth = 40;
/** Paragraphs, list items and table cells. A short text can describe a table with millions. */
const maxPieces = 20_000;
const maxFormulaMarks = 2000;

/** Gives up on text that would overflow the stack or hold the page up. */
class BoundedLexer extends Lexer {
  #depth = 0;
  #pieces = 0;

  #nested<Result>(lex: () => Result): Result {
    if (++this.#depth > maxDepth) throw new RangeError("Too deep");
    const result = lex();
    this.#depth--;
    return result;
  }
  override blockTokens(...args: [string, never?, boolean?]) {
    return this.#nested(() => super.blockTokens(...args)) as never;
  }
  override inlineTokens(source: string, tokens?: Token[]) {
    return this.#nested(() => super.inlineTokens(source, tokens));
  }
  override inline(source: string, tokens?: Token[]) {
    if (++this.#pieces > maxPieces) throw new RangeError("Too many pieces");
    return super.inline(source, tokens);
  }
}

/** Undefined for text that is to be shown plain. */
export function lex(text: string): Token[] | undefined {
  try {
    if (text.length > maxLength) return undefined;
    const marks = text.match(/\$|\\[([]/g)?.length ?? 0;
    const extensions = marks > 0 && marks <= maxFormulaMarks ? mathTokens : null;
    return new BoundedLexer({ gfm: true, breaks: true, extensions }).lex(text);
  } catch {
    return undefined;
  }
}

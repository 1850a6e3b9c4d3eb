import { cut } from "./cut.ts";
import { defuse } from "./defuse.ts";
import { type DialectName, dialects, plain } from "./dialects.ts";
import { type Block, type Dialect, type Document, gap, plainRun, type Run } from "./document.ts";

/** One message, in the dialect and as the plain text to send if that is refused. Both are within the limit. */
export type Chunk = { text: string; plain: string };
type Piece = Chunk & { cost: number };

const pieceOf = ({ size }: Dialect, text: string, plain: string): Piece => ({
  text,
  plain,
  cost: Math.max(size(text), size(plain)),
});

function* codePieces(block: Block & { type: "code" }, dialect: Dialect): Generator<Piece> {
  const draw = (part: string) => pieceOf(dialect, dialect.code(part, block.language), part);
  for (let rest = block.text; rest;) {
    const part = cut(rest, dialect.limit, (start) => draw(start).cost);
    rest = rest.slice(part.length);
    yield draw(rest ? part.replace(/\n$/, "") : part);
  }
}

function* paragraphPieces(block: Block & { type: "paragraph" }, dialect: Dialect): Generator<Piece> {
  const { quote } = dialect;
  const frame = block.quote ? pieceOf(dialect, quote.open + quote.close, plain.quote.open).cost : 0;
  const newLine = block.quote ? pieceOf(dialect, quote.newLine, plain.quote.newLine) : pieceOf(dialect, "\n", "\n");
  const draw = (run: Run) => (run.text === "\n" ? newLine : pieceOf(dialect, dialect.run(run), plainRun(run)));
  const whole = dialect.limit - frame;
  const gapCost = dialect.size(gap);
  let [piece, last] = [pieceOf(dialect, "", ""), ""];
  function add(next: Piece) {
    const joint = dialect.clashes?.test(last + next.text.charAt(0)) ? gap : "";
    const cost = piece.cost + next.cost + (joint ? gapCost : 0);
    piece = { text: piece.text + joint + next.text, plain: piece.plain + next.plain, cost };
    last = next.text.slice(-1);
  }
  function take(): Piece {
    const done = piece;
    [piece, last] = [pieceOf(dialect, "", ""), ""];
    if (!block.quote) return done;
    return {
      text: quote.open + done.text + quote.close,
      plain: plain.quote.open + done.plain,
      cost: done.cost + frame,
    };
  }
  // A link that no message could hold goes as text.
  const fitting = (run: Run) => (run.href && draw(run).cost > whole ? { text: plainRun(run) } : run);
  for (const run of block.runs.map(fitting)) {
    for (let rest = run.text; rest;) {
      const room = piece.cost ? whole - piece.cost - gapCost : whole;
      const all = rest.length <= whole ? draw({ ...run, text: rest }) : undefined;
      if (all && all.cost <= room) {
        add(all);
        break;
      }
      const staysWhole = (run.href || run.code) && all && all.cost <= whole;
      if (!piece.cost || (!staysWhole && room > whole / 2)) {
        const part = cut(rest, room, (text) => draw({ ...run, text }).cost);
        add(draw({ ...run, text: part }));
        rest = rest.slice(part.length);
      }
      if (rest) yield take();
    }
  }
  yield take();
}

/** The smallest limit that leaves room for markup and a character. */
const leastLimit = 100;

/** A block that fits in one message is never split. Longer code is closed and opened again, between lines if it can be. */
export function render(document: Document, name: DialectName, limit = dialects[name].limit): Chunk[] {
  const dialect: Dialect = { ...dialects[name], limit: Math.max(limit, leastLimit) };
  const chunks: Piece[] = [];
  let quoted = false;
  for (const source of document) {
    const block = dialect.pings ? defuse(source, dialect.pings) : source;
    const pieces = block.type === "code" ? codePieces(block, dialect) : paragraphPieces(block, dialect);
    const quotes = block.type === "paragraph" && block.quote;
    // Without a blank line, Markdown would take the next line into the quote.
    const between = block.tight && (quotes || !quoted) ? "\n" : "\n\n";
    let open = chunks.at(-1);
    for (const piece of pieces) {
      if (!/[^\s\u200b]/.test(piece.plain)) continue;
      const cost = dialect.size(between) + piece.cost;
      if (open && open.cost + cost <= dialect.limit) {
        open.text += between + piece.text;
        open.plain += between + piece.plain;
        open.cost += cost;
      } else chunks.push(piece);
      [open, quoted] = [undefined, quotes];
    }
  }
  return chunks.map(({ text, plain }) => ({ text, plain }));
}

const maxNamed = 10;
const maxPlaces = 100_000;
const maxAddedChars = 16_000_000;

const unify = (text: string) => text.replaceAll("\r\n", "\n");

/** The line, from 1, of each of these rising offsets. */
function linesAt(text: string, offsets: number[]): number[] {
  let line = 1;
  let next = text.indexOf("\n");
  return offsets.map((offset) => {
    for (; next !== -1 && next < offset; line++) next = text.indexOf("\n", next + 1);
    return line;
  });
}

/** Matches that overlap make an edit ambiguous, and a few are enough to say so. */
function offsetsOf(text: string, part: string, all: boolean): number[] {
  const [step, most] = all ? [part.length, maxPlaces] : [1, maxNamed];
  const offsets = [];
  for (let at = text.indexOf(part); at !== -1 && offsets.length <= most; at = text.indexOf(part, at + step))
    offsets.push(at);
  return offsets;
}

/** Points at the usual cause of a miss, which is white space that differs. */
function explainMiss(text: string, oldText: string): string {
  const wanted = oldText.trim().split("\n");
  const lines = text.split("\n");
  const at = lines.findIndex((line) => line.trim() === wanted[0]!.trim());
  if (at === -1) return "Read the file again, and copy the text without its line numbers.";
  const near = lines.slice(at, at + Math.min(wanted.length, 20)).join("\n");
  return `It must match exactly, white space included. From line ${at + 1} the file has:\n${near.slice(0, 2000)}`;
}

/**
 * Replaces exact text, where LF and CRLF count as the same. The new text takes the line ends of its surroundings,
 * and every other character of the file stays as it was. Throws unless it is clear what to replace.
 */
export function replaceText(original: string, oldText: string, newText: string, all: boolean) {
  const bom = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  const body = original.slice(bom.length);
  const text = unify(body);
  const part = unify(oldText);
  const offsets = offsetsOf(text, part, all);
  const lines = linesAt(text, offsets);
  if (offsets.length === 0) throw new Error(`oldText is not in the file. ${explainMiss(text, part)}`);
  if (offsets.length > 1 && !all) {
    const where = `${lines.slice(0, maxNamed).join(", ")}${lines.length > maxNamed ? " and more" : ""}`;
    throw new Error(
      `oldText is in the file more than once, at lines ${where}. Add the lines around the one that you mean, or set replaceAll.`,
    );
  }

  if (offsets.length > maxPlaces || offsets.length * newText.length > maxAddedChars) {
    throw new Error(`An edit may change at most ${maxPlaces} places and add ${maxAddedChars} characters.`);
  }

  const lineEnds = body.match(/\r?\n/g) ?? [];
  let [result, from] = [bom, 0];
  const pass = (count: number) => {
    for (; count > 0; count--) from += body.startsWith("\r\n", from) ? 2 : 1;
  };
  offsets.forEach((offset, index) => {
    const start = from;
    pass(offset - (index === 0 ? 0 : offsets[index - 1]! + part.length));
    const lineEnd = lineEnds[lines[index]! - 1] ?? lineEnds.at(-1) ?? "\n";
    result += body.slice(start, from) + unify(newText).replaceAll("\n", lineEnd);
    pass(part.length);
  });
  return { text: result + body.slice(from), lines };
}

/** The lines outside fenced blocks, with those blocks as blank lines. A block that is never closed runs to the end. */
function withoutBlocks(text: string): string {
  let fence = "";
  const lines = text.split(/\r?\n/).map((line) => {
    const marks = /^\s*(`{3,}(?![^`]*`)|~{3,})/.exec(line)?.[1];
    if (!fence && !marks) return line;
    if (!fence) fence = marks!;
    else if (marks?.startsWith(fence) && line.trim() === marks) fence = "";
    return "";
  });
  return lines.join("\n");
}

/** A span runs from some backticks to as many again. Backticks without a partner are just text. */
function withoutSpans(paragraph: string): string {
  const pieces = paragraph.split(/(`+)/);
  const lastOf = new Map(pieces.map((piece, index) => [piece, index]));
  let prose = "";
  for (let index = 0; index < pieces.length; index++) {
    const piece = pieces[index]!;
    const opens = index % 2 === 1 && lastOf.get(piece)! > index;
    prose += opens ? " " : piece;
    if (opens) index = pieces.indexOf(piece, index + 1);
  }
  return prose;
}

// Scripts that are written without spaces may touch a handle. Addresses, URLs and package names go on past it.
const mention = /(?<![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_.+/@=\\-])@([a-z_][\w-]{0,63})(?![\w@-]|[./]\w)/giu;

/** Those of the handles that the text mentions, whatever their case. */
export function mentioned(text: string, handles: readonly string[]): string[] {
  if (!text.includes("@")) return [];
  const prose = withoutBlocks(text).split("\n\n").map(withoutSpans).join("\n");
  const names = new Set(prose.matchAll(mention).map((match) => match[1]!.toLowerCase()));
  return handles.filter((handle) => names.has(handle.toLowerCase()));
}

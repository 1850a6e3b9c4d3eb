export interface Passage {
  /** The Markdown headings that it is under, outermost first. */
  headings: string[];
  text: string;
}

export const maxPassageChars = 1200;
const breaks = [/\n\s*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];

/** Cuts text into pieces of a passage's length, at the best break in the second half of each. */
export function cutText(text: string): string[] {
  const pieces: string[] = [];
  let from = 0;
  while (text.length - from > maxPassageChars) {
    const half = maxPassageChars / 2;
    const tail = text.slice(from + half, from + maxPassageChars);
    const found = breaks
      .values()
      .flatMap((pattern) => [...tail.matchAll(pattern)].slice(-1))
      .next().value;
    const to = from + half + (found ? found.index + found[0].length : half - Number(/[\uD800-\uDBFF]$/.test(tail)));
    pieces.push(text.slice(from, to));
    from = to;
  }
  return [...pieces, text.slice(from)].map((piece) => piece.trim()).filter(Boolean);
}

/** A section for each heading, cut further where it is long. A heading with no text of its own joins the next. */
export function passagesOf(markdown: string): Passage[] {
  const sections: { headings: string[]; lines: string[] }[] = [{ headings: [], lines: [] }];
  let above: { level: number; title: string }[] = [];
  let fence: string | undefined;
  let hasBody = false;
  for (const line of markdown.split("\n")) {
    const mark = /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(line.slice(0, 200))?.[1];
    if (mark && !fence) fence = mark;
    else if (mark?.startsWith(fence!)) fence = undefined;
    const [, hashes, title = ""] = (!fence && /^ {0,3}(#{1,6})[ \t]+(\S.{0,119})/u.exec(line)) || [];
    if (hashes) {
      above = [
        ...above.filter(({ level }) => level < hashes.length),
        { level: hashes.length, title: title.replace(/\s#+\s*$/, "").trim() },
      ];
      if (hasBody) sections.push({ headings: [], lines: [] });
      sections.at(-1)!.headings = above.map((heading) => heading.title);
    }
    hasBody = !hashes && (hasBody || line.trim() !== "");
    sections.at(-1)!.lines.push(line);
  }
  return sections.flatMap(({ headings, lines }) => cutText(lines.join("\n")).map((text) => ({ headings, text })));
}

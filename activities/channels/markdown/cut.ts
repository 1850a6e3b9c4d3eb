const graphemes = new Intl.Segmenter();

/** The last place at or before `end` that parts no character. Only a character longer than the room is parted. */
function characterStart(text: string, end: number) {
  const start = graphemes.segment(text.slice(0, end + 2)).containing(end)!.index;
  if (start > 0) return start;
  return text.codePointAt(end - 1)! > 0xffff ? end - 1 : end;
}

/** The longest start of `text` that fits, ending at a line or a word where one is near. Its work is bounded by `room`. */
export function cut(text: string, room: number, cost: (part: string) => number): string {
  let end = Math.min(text.length, room);
  while (end > 0) {
    if (end < text.length) {
      const window = text.slice(0, end);
      const pause = ["\n", " ", "。"].map((mark) => window.lastIndexOf(mark) + 1).find((at) => at > end / 2);
      end = characterStart(text, pause ?? end);
    }
    const taken = cost(text.slice(0, end));
    if (taken <= room) return text.slice(0, end);
    end = Math.min(end - 1, Math.floor((end * room) / taken));
  }
  return "";
}

/** Whether an overlap is too long or too well aligned to be chance. */
function isRepeat(shown: string, overlap: string): boolean {
  if (overlap.length === shown.length || overlap.length >= 16) return true;
  const startsWord = /^\s/.test(overlap) || /\s/.test(shown.at(-overlap.length - 1)!);
  return startsWord && overlap.trim().length >= 4;
}

/** Each length at which `text` starts as `shown` ends, longest first. By the prefix function, so in linear time. */
function* overlaps(shown: string, text: string): Generator<number> {
  const most = Math.min(shown.length, text.length);
  const joined = text.slice(0, most) + shown.slice(shown.length - most);
  const border = new Int32Array(joined.length + 1);
  for (let at = 1, length = 0; at < joined.length; at++) {
    while (length > 0 && joined[at] !== joined[length]) length = border[length]!;
    if (joined[at] === joined[length]) length++;
    border[at + 1] = length;
  }
  for (let length = border.at(-1)!; length > 0; length = border[length]!) if (length <= most) yield length;
}

function withoutOverlap(shown: string, text: string): string {
  for (const length of overlaps(shown, text)) {
    if (isRepeat(shown, text.slice(0, length))) return text.slice(length);
  }
  return text;
}

/**
 * A model that is asked to carry on may start over, or say its last words again. This holds its text back for as
 * long as that could be so, and lets through only what is new.
 */
export function trimRepeat(shown: string): { push(delta: string): string; end(): string } {
  let held = "";
  /** Where the held text first occurs in the shown text, or -1 once it no longer does. */
  let at = shown === "" ? -1 : 0;
  return {
    push(delta) {
      if (at === -1) return delta;
      const goesOn = shown.startsWith(delta, at + held.length);
      held += delta;
      if (!goesOn) at = shown.indexOf(held, at + 1);
      return at === -1 ? withoutOverlap(shown, held) : "";
    },
    end: () => (at === -1 || (at === 0 && held.length >= 16) ? "" : withoutOverlap(shown, held)),
  };
}

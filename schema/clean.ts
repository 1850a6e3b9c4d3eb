// Postgres and several providers refuse NUL and lone surrogates, so they are deleted where text enters.

// oxlint-disable-next-line no-control-regex
const unstorable = /[\0\p{Surrogate}]/gu;

export const maxJsonDepth = 64;

export const cleanText = (text: string): string => text.replace(unstorable, "");

/** `normalize` takes quadratic time to sort a run of combining marks. No language has a run of over 30. */
export const normalised = (text: string, form: "NFKC" | "NFKD"): string =>
  text.replace(/([\p{M}\p{Grapheme_Extend}]{30})[\p{M}\p{Grapheme_Extend}]+/gu, "$1").normalize(form);

/** Cleans every key and string of parsed JSON. Throws a RangeError when it is nested too deeply. */
export function cleanJson(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return cleanText(value);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= maxJsonDepth) throw new RangeError(`JSON may be nested at most ${maxJsonDepth} levels deep`);
  if (Array.isArray(value)) return value.map((item) => cleanJson(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [cleanText(key), cleanJson(item, depth + 1)]));
}

/** Cleans text that arrives in pieces, keeping a character whose halves are in two of them. */
export function streamCleaner(): (delta: string) => string {
  let held = "";
  return (delta) => {
    const text = held + delta;
    held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    return cleanText(text);
  };
}

// Text becomes terms, and a term is known by its hash. Stored items hold these hashes, so a change here needs a re-index.
import { normalised } from "../../schema/clean.ts";
import { tellsTime } from "./dates.ts";
import { englishStem, stopWords } from "./english.ts";

const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const token = new RegExp(String.raw`([${unspaced}]+)|[[\p{L}\p{N}\p{M}]--[${unspaced}]]{1,64}`, "gv");
// Accents, and the vowel points of Hebrew and Arabic. The marks of other scripts are letters to their readers.
const accents = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
const prefixLength = 4;

/** FNV-1a. */
export function hashTerm(term: string): number {
  let hash = 0x81_1c_9d_c5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.codePointAt(at)!, 0x01_00_01_93);
  return hash;
}

/**
 * A word's stem, and weaker evidence of it: its first letters, which stand in for a stemmer in every other language.
 * Where words are not spaced, each pair of characters is a word, and each character the weaker evidence.
 */
export function termsOf(text: string): { words: string[]; parts: string[] } {
  const [words, parts]: [string[], string[]] = [[], []];
  const folded = normalised(text, "NFKD").replace(accents, "").normalize("NFC").toLowerCase();
  for (const [word, run] of folded.matchAll(token)) {
    if (run) {
      const characters = Array.from(run);
      for (const [at, character] of characters.entries()) {
        if (at > 0) words.push(characters[at - 1] + character);
        (characters.length > 1 ? parts : words).push(character);
      }
    } else if (!stopWords.has(word)) {
      const stem = /^[a-z]+$/.test(word) ? englishStem(word) : word;
      words.push(stem);
      if (stem.length >= prefixLength && !/\d/.test(stem)) parts.push(`${stem.slice(0, prefixLength)}*`);
    }
  }
  return { words, parts };
}

/** The term that says that a word is in the label with which a text begins, as a speaker's name is. */
export const labelTerm = (word: string): string => `@${word}`;

/** What is known of a text beside its terms, as bits. */
export const traits = { asks: 1, timed: 2 };

/** The text's traits, then the hashes of its terms. */
export function packTerms(title: string | null | undefined, text: string): Buffer {
  const [, label = "", said = text] = /^([^\s:：]{1,24}(?: [^\s:：]{1,24}){0,2})(?::\s|：)(.*)/s.exec(text) ?? [];
  const { words, parts } = termsOf(`${title ?? ""}\n${said}`);
  const hashes = [...words, ...parts, ...termsOf(label).words.map(labelTerm)].map(hashTerm);
  const bits = (/[?？]/.test(said) ? traits.asks : 0) | (tellsTime(said) ? traits.timed : 0);
  return Buffer.from(Int32Array.from([bits, ...hashes]).buffer);
}

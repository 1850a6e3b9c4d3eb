import { stripVTControlCharacters } from "node:util";
import type { Outcome } from "../../sandbox/job.ts";
import { WholeResult } from "../built-in/define.ts";

const endings = {
  timeout: "The command was stopped at its timeout.",
  cancelled: "The command was stopped.",
  too_much_output: "The command was stopped because it printed too much (sandbox.maxOutputBytes).",
  not_started: "The command could not be started.",
};

/** Mostly control characters, and bytes that were not UTF-8. */
function isBinary(output: string): boolean {
  const odd = output.length - output.replace(/[^\P{Cc}\s]|\uFFFD/gu, "").length;
  return odd > 100 && odd > 0.3 * output.length;
}

/** Of a command that had to be stopped, how it began and where it had got to are enough. */
function shown({ output, end }: Outcome): string {
  const text = stripVTControlCharacters(output);
  if (isBinary(text)) return "[The output is binary, so it is not shown. Send it to a file, or through od or strings.]";
  if (typeof end === "number" || text.length <= 2000) return text;
  return `${text.slice(0, 500)}\n[The middle of the output is left out.]\n${text.slice(-1500)}`;
}

/** How a command's end is put to the model. */
export function commandResult({ output, end }: Outcome): WholeResult {
  if (end === "lost") return new WholeResult({ status: "unknown", output: "the process that ran it died" });
  const text = shown({ output, end });
  if (end === 0) return new WholeResult({ status: "ok", output: text });
  const ending = typeof end === "number" ? `Exit code ${end}.` : endings[end];
  return new WholeResult({ status: "error", output: `${text.trimEnd()}\n[${ending}]`.replace(/^\n/, "") });
}

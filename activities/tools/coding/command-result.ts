import { stripVTControlCharacters } from "node:util";
import type { Outcome } from "../../sandbox/job.ts";
import { WholeResult } from "../built-in/define.ts";

const endings = {
  timeout: "The command was stopped at its timeout.",
  cancelled: "The command was stopped.",
  too_much_output: "The command was stopped because it printed too much (sandbox.maxOutputBytes).",
  not_started: "The command could not be started.",
};

/** How a command's end is put to the model. */
export function commandResult({ output, end }: Outcome): WholeResult {
  if (end === "lost") return new WholeResult({ status: "unknown", output: "the process that ran it died" });
  const text = stripVTControlCharacters(end === "too_much_output" ? output.slice(0, 1000) : output);
  if (end === 0) return new WholeResult({ status: "ok", output: text });
  const ending = typeof end === "number" ? `Exit code ${end}.` : endings[end];
  return new WholeResult({ status: "error", output: `${text.trimEnd()}\n[${ending}]`.replace(/^\n/, "") });
}

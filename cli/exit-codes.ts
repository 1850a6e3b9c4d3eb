import { PerdureError } from "../api/client/index.ts";
import { SetupError } from "../infra/settings.ts";
import { globalOptions, inert } from "./output.ts";

export const exitCodes = { completed: 0, failed: 1, usage: 2, unreachable: 3, cancelled: 130 };

/** The command line itself is wrong. */
export class UsageError extends SetupError {}

/** No server answered, or it could not serve the request for now. */
export const isUnreachable = (error: unknown): boolean =>
  error instanceof PerdureError && ["unreachable", "unavailable"].includes(error.code);

export function exitWith(error: unknown): never {
  if (error instanceof PerdureError || error instanceof SetupError) {
    const code = error instanceof PerdureError ? error.code : error instanceof UsageError ? "usage" : "setup";
    const advice = {
      unreachable: ' Start it with "perdure start" (in a clone, "npm start"), or set PERDURE_URL.',
      unauthorized: " The command takes its key from PERDURE_API_KEY, or from the data folder (PERDURE_HOME).",
    }[code];
    const message = inert(error.message) + (advice ?? "");
    console.error(globalOptions.json ? JSON.stringify({ error: { code, message } }) : message);
  } else console.error(error);
  process.exit(exitCodes[isUnreachable(error) ? "unreachable" : error instanceof UsageError ? "usage" : "failed"]);
}

import type { Readable } from "node:stream";
import { parseObject } from "../providers/errors/evidence.ts";

/**
 * Reads an engine's output, which is a JSON object on each line.
 * Not with readline, which also ends a line at U+2028 and U+2029: JSON may hold those as they are.
 */
export function readLines(output: Readable, fail: (error: Error) => void, take?: (message: object) => void): void {
  let begun = "";
  output.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop()!;
    for (const line of lines.filter((each) => each.trim())) {
      const message = parseObject(line);
      if (message) take?.(message);
      else fail(new Error(`It wrote what is not its protocol: ${line.slice(0, 200)}`));
    }
  });
}

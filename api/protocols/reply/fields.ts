// What the requests of several protocols spell alike.
import { z } from "zod";
import { type ClientTool, clientTools } from "../../../schema/client-tool.ts";
import { validate } from "../../input.ts";

/** A list of parts, or a string that stands for one part of text. */
export const partsOr = <Part extends z.ZodType>(textType: string, part: Part) =>
  z.preprocess((value) => (typeof value === "string" ? [{ type: textType, text: value }] : value), z.array(part));

export const toolCall = z.object({
  id: z.string(),
  function: z.object({ name: z.string().min(1), arguments: z.string() }),
});

interface Declared {
  name: string;
  description?: string | null;
  parameters?: object | null;
}

export function readClientTools(functions: Declared[]): ClientTool[] {
  const tools = functions.map(({ name, description, parameters }) => ({
    name,
    description: description ?? "",
    input: { type: "object", properties: {}, ...parameters },
  }));
  return validate(z.object({ tools: clientTools }), { tools }).tools;
}

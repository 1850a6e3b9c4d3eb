import { defineTool } from "eve/tools";
import { z } from "zod";

export default defineTool({
  description: "Looks up.",
  inputSchema: z.object({ n: z.number() }),
  execute: ({ n }) => `result ${n}`,
});

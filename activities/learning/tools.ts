import { z } from "zod";
import { getItem } from "../../infra/stores/context-items.ts";
import { id } from "../../schema/common.ts";
import { learningText, textKind } from "../../schema/learning.ts";
import { searchOf, viewerOf } from "../memory/tools.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { forget } from "./forget.ts";
import { proposeInTurn } from "./in-turn.ts";

export const quote = z.string().max(1000).describe("The user's exact words that say so. Empty if they did not say it.");

const proposeTool = defineBuiltIn({
  name: "learning_propose",
  description:
    "Proposes one sentence to remember. A fact in the user's own words is active at once, and the rest waits for their review. A note holds briefly, in this session only.",
  input: z.object({ text: learningText, kind: textKind.default("fact"), quote }),
  risk: "write",
  idempotent: true,
  execute: (proposal, context, backend) => proposeInTurn(backend, context, proposal),
});

const forgetTool = defineBuiltIn({
  name: "learning_forget",
  description: "Forgets a learned item or a claim for good, when the user asks for that.",
  input: z.object({
    id: z
      .string()
      .transform((text) => text.replace(/^\w+:/, ""))
      .pipe(id),
  }),
  risk: "dangerous",
  idempotent: true,
  async execute(input, context, backend) {
    const { sql } = backend.db;
    const viewer = await viewerOf(context, backend);
    const seen =
      (await getItem(sql, viewer, "learning", input.id)) ?? (await getItem(sql, viewer, "knowledge_claim", input.id));
    const count = seen
      ? await forget(backend.db, viewer, sql`id = ${input.id} and user_id = ${viewer.userId}`, {
          turnIds: [context.turnId],
        })
      : 0;
    return count > 0 ? "It is forgotten." : "This user has no such item.";
  },
});

export const learningTools = inFamily({ name: "learning", summary: "Search, propose or forget learned facts" }, [
  searchOf("learning", "the approved facts, hints and notes"),
  proposeTool,
  forgetTool,
]);

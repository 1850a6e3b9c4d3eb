import { z } from "zod";
import type { Backend } from "../../infra/backend.ts";
import { transaction } from "../../infra/postgres/db.ts";
import { getItem } from "../../infra/stores/context-items.ts";
import { learnings, lockPlace } from "../../infra/stores/learnings.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import { id } from "../../schema/common.ts";
import type { ToolContext } from "../../schema/config.ts";
import { learningText, textKind } from "../../schema/learning.ts";
import { searchOf, viewerOf } from "../memory/tools.ts";
import { findAgent } from "../routing/models.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { forget } from "./forget.ts";
import type { Proposal } from "./judge.ts";
import { propose } from "./record.ts";
import { conversationFrom, witnessOf } from "./witness.ts";

const evidenceDepth = 100;

export const quote = z.string().max(1000).describe("The user's exact words that say so. Empty if they did not say it.");

export async function proposeInTurn(backend: Backend, context: ToolContext, proposal: Proposal): Promise<string> {
  const config = backend.config.current;
  const viewer = await viewerOf(context, backend);
  const { sessionId, turnId } = context;
  return transaction(backend.db, async ({ sql }) => {
    const [[turn], [head]] = await Promise.all([
      turnState(sql, context),
      sql<
        { depth: number }[]
      >`select depth from messages where id = (select head_id from sessions where id = ${sessionId})`,
      lockPlace(sql, viewer),
    ]);
    if (!turn?.memory || findAgent(config, turn.agent)?.learning === false)
      throw new Error("Learning is turned off here.");
    const witness = witnessOf(await conversationFrom(sql, sessionId, head!.depth - evidenceDepth));
    // The caller has read its prompt files, and whatever came before these messages.
    const stored = await propose(sql, config, { ...viewer, ...witness, exposed: true, turnId }, proposal);
    if (!stored) throw new Error("Nothing was stored: it holds a secret, or the user had it forgotten.");
    const [item] = await learnings(sql, sql`id = ${stored}`);
    const { status, reason } = item!;
    return status === "pending" ? `It waits for the user's review (${reason}).` : `It is ${status} (${stored}).`;
  });
}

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
      ? await forget(backend.db, viewer, sql`id = ${input.id} and user_id = ${viewer.userId}`, [context.turnId])
      : 0;
    return count > 0 ? "It is forgotten." : "This user has no such item.";
  },
});

export const learningTools = inFamily({ name: "learning", summary: "Search, propose or forget learned facts" }, [
  searchOf("learning", "the approved facts, hints and notes"),
  proposeTool,
  forgetTool,
]);

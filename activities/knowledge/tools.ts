import { z } from "zod";
import { auditToolUse } from "../../infra/stores/learnings.ts";
import { instant } from "../../schema/common.ts";
import { claim } from "../../schema/learning.ts";
import { asClaim } from "../learning/record.ts";
import { proposeInTurn } from "../learning/in-turn.ts";
import { quote } from "../learning/tools.ts";
import { searchOf, viewerOf } from "../memory/tools.ts";
import { defineBuiltIn } from "../tools/built-in/define.ts";
import { inFamily } from "../tools/catalog/family.ts";
import { neighbours } from "./graph.ts";

const walk = defineBuiltIn({
  name: "knowledge_neighbours",
  description: "Gives what is known of an entity, with the evidence, and of the entities that it is linked to.",
  input: z.object({ name: claim.shape.subject, depth: z.int().min(1).max(3).default(1) }),
  risk: "read",
  async execute({ name, depth }, context, backend) {
    const { sql } = backend.db;
    const { entities, claims, truncated } = await neighbours(sql, await viewerOf(context, backend), name, depth);
    await auditToolUse(sql, context.turnId, claims);
    return {
      entities: entities.map((entity) => ({ name: entity.name, type: entity.type, distance: entity.distance })),
      claims: claims.map(({ id, text, validFrom, validTo, evidence }) => {
        return { ref: `knowledge_claim:${id}`, text, validFrom, validTo, evidence: evidence.at(-1)?.quote };
      }),
      truncated,
    };
  },
});

const add = defineBuiltIn({
  name: "knowledge_add_claim",
  description: "Records a claim about an entity. One that is not in the user's own words waits for their review.",
  input: claim.extend({ quote, validTo: instant.optional() }),
  risk: "write",
  idempotent: true,
  execute: ({ quote: quoted, validTo, ...fields }, context, backend) =>
    proposeInTurn(backend, context, { ...asClaim(fields), quote: quoted, validTo }),
});

export const knowledgeTools = inFamily({ name: "knowledge", summary: "Entities, claims about them and their links" }, [
  searchOf("knowledge", "entities, and the claims that hold now", ["knowledge_claim", "knowledge_entity"]),
  walk,
  add,
]);

import type { Sql } from "../../infra/postgres/connect.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import { fileVerdicts } from "../../infra/stores/file-verdicts.ts";
import { partsOf } from "../../schema/message.ts";
import type { ModelRequest, PromptPart } from "../providers/provider.ts";
import { leftOut } from "./with-files.ts";

/**
 * Puts a notice in the place of each file from a tool that this model has refused. With `hasUntried`, the request holds
 * such a file that the model has yet to meet, so a refusal now changes the next request.
 */
export async function withoutRefusedFiles(sql: Sql, of: { sessionId: string; model: string }, request: ModelRequest) {
  const all = request.messages.flatMap(({ parts }) => parts);
  const fromTools = new Set(partsOf(all, "tool_result").flatMap(({ files = [] }) => files.map(({ blobId }) => blobId)));
  const blobIds = partsOf(all, "file").flatMap(({ blobId }) => (fromTools.has(blobId) ? [blobId] : []));
  if (blobIds.length === 0) return { request, hasUntried: false };

  const verdicts = await patiently(() => fileVerdicts(sql, { ...of, blobIds }));
  const refused = new Map(verdicts.map((each) => [each.id, each.refused]));
  const shown = (part: PromptPart) =>
    part.type === "file" && refused.get(part.blobId) ? leftOut(part, "the provider refused it") : part;
  const messages = request.messages.map((message) => ({ ...message, parts: message.parts.map(shown) }));
  return { request: { ...request, messages }, hasUntried: blobIds.some((id) => !refused.has(id)) };
}

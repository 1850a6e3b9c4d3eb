import { randomUUID } from "node:crypto";
import type { Query, Sql } from "../../infra/postgres/connect.ts";
import { insertBlob, storeFiles } from "../../infra/stores/blobs.ts";
import { type CallResult, finishCall } from "../../infra/stores/tool-calls.ts";
import { cleanText } from "../../schema/clean.ts";

const maxStoredChars = 64 * 1024 * 1024;

/** The queries that journal what a tool gave. Long output is kept whole, and the model gets its two ends. */
export function storeResult(
  sql: Sql,
  sessionId: string,
  callId: string,
  result: CallResult,
  maxChars: number,
): Query[] {
  const { status } = result;
  const output = cleanText(result.output.slice(0, maxStoredChars));
  if (status === "unknown") return [sql`select abandon_call(${callId}, ${output.slice(0, maxChars)})`];
  const { parts: files, inserts } = storeFiles(sql, sessionId, result.files);
  if (output.length <= maxChars)
    return [...inserts, finishCall(sql, callId, { status, output: output || "(no output)" }, undefined, files)];

  const id = randomUUID();
  const [head, tail] = [Math.floor(maxChars * 0.7), Math.floor(maxChars * 0.3) - 200];
  const gap = `\n[${output.length - head - tail} characters left out. For them, call read_output with the id "${id}" and the offset ${head}.]\n`;
  return [
    ...inserts,
    insertBlob(sql, { id, sessionId, mediaType: "text/plain; charset=utf-8", data: Buffer.from(output) }),
    finishCall(
      sql,
      callId,
      { status, output: cleanText(output.slice(0, head) + gap + output.slice(-tail)) },
      id,
      files,
    ),
  ];
}

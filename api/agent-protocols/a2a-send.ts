import { z } from "zod";
import { answerApproval } from "../../activities/permissions/answer-approval.ts";
import type { A2aPart, SendParams } from "../../schema/a2a.ts";
import { type Approval, approvalAnswer } from "../../schema/approval.ts";
import { id } from "../../schema/common.ts";
import { isMedia, isText } from "../../schema/file.ts";
import { content } from "../../schema/message.ts";
import { Refusal } from "../../schema/refusal.ts";
import { hasEnded } from "../../schema/turn.ts";
import { validate } from "../input.ts";
import { startTurn } from "../start-turn.ts";
import type { Call } from "../route.ts";
import { actOnce, startOnce } from "./act-once.ts";
import { type TurnView, viewTurn } from "./turn-view.ts";

export const unsupported = (message: string) => new Refusal(400, "unsupported_operation", message);
export const noPush = (field: string) =>
  new Refusal(400, "push_not_supported", `${field}: Push notifications are not supported. Use /v1/webhooks.`);
const badContent = (message: string) => new Refusal(400, "content_type_not_supported", message);

export async function findTask(call: Call, taskId: string): Promise<TurnView> {
  const missing = new Refusal(404, "task_not_found", `There is no task with the id "${taskId}".`);
  if (!id.safeParse(taskId).success) throw missing;
  return viewTurn(call, taskId.toLowerCase()).catch((error) => {
    throw error instanceof Refusal ? missing : error;
  });
}

function toPart({ text, raw, url, data, filename, mediaType = "" }: A2aPart, index: number): object {
  const field = `message.parts.${index}`;
  if (url !== undefined) throw badContent(`${field}.url: Send the file's bytes as raw.`);
  if (raw === undefined) return { type: "text", text: text ?? JSON.stringify(data) };
  if (!isMedia(mediaType) && !isText(mediaType)) throw badContent(`${field}.mediaType: See the card's input modes.`);
  return { type: "file", mediaType, data: raw, name: filename || undefined };
}

const inMessage = z.object({ message: z.object({ parts: content }) });
const partsOf = (parts: A2aPart[]) => validate(inMessage, { message: { parts: parts.map(toPart) } }).message.parts;

/** Words answer a question. A decision must be data, so that no model's "sure" is taken for one. */
function replyTo({ kind }: Approval, parts: A2aPart[]) {
  const data = parts.find((part) => part.data !== undefined)?.data;
  if (data !== undefined) return validate(approvalAnswer, data);
  if (kind === "question" && parts.every(({ text }) => text !== undefined)) {
    return { answer: parts.map(({ text }) => text).join("\n") };
  }
  const needed = kind === "question" ? "text" : 'a data part such as { "decision": "allow" }';
  throw new Refusal(400, "invalid_request", `message.parts: The task waits for ${needed}.`);
}

async function addToTask(call: Call, taskId: string, { contextId, parts }: SendParams["message"]): Promise<string> {
  const { sessionId, turnId, status, pending } = await findTask(call, taskId);
  if (contextId && contextId !== sessionId) {
    throw new Refusal(400, "invalid_request", "message.contextId: The task is in another context.");
  }
  if (hasEnded(status) || status === "queued") {
    throw unsupported(`message.taskId: The task is ${status}. Send the contextId alone to start another.`);
  }
  if (!pending[0]) return (await startTurn(call, { sessionId, parts: partsOf(parts), mode: "steer" })).turnId;
  const decider = { userId: call.caller.userId, source: call.caller.admin ? "admin" : "user" } as const;
  await answerApproval(call, pending[0], decider, replyTo(pending[0], parts));
  return turnId;
}

/** Starts a task, or answers or steers one. A message whose id was seen before does nothing new. */
export async function send(call: Call, agent: string, { message, configuration }: SendParams): Promise<TurnView> {
  if (configuration.taskPushNotificationConfig) throw noPush("configuration.taskPushNotificationConfig");
  const modes = configuration.acceptedOutputModes ?? [];
  if (modes.length > 0 && !modes.some((mode) => /^(text(\/|$)|\*\/\*)/.test(mode))) {
    throw badContent("configuration.acceptedOutputModes: The agent answers in text/plain.");
  }
  const { messageId, taskId, contextId: sessionId, parts, referenceTaskIds = [] } = message;
  for (const each of new Set(referenceTaskIds)) {
    if ((await findTask(call, each)).sessionId === sessionId) continue;
    throw unsupported("message.referenceTaskIds: The agent sees only the tasks of the message's own context.");
  }
  const request = { key: `${agent} ${sessionId} ${taskId} ${messageId}`, identity: message };
  if (taskId) return actOnce(call, request, (within) => addToTask(within, taskId, message));
  return startOnce(call, request, { agent, sessionId, parts: partsOf(parts) });
}

import { z } from "zod";
import { id, pageQuery } from "./common.ts";
import { message } from "./message.ts";
import { turn } from "./turn.ts";

export const transcriptQuery = z.object({
  limit: pageQuery.shape.limit,
  cursor: id.optional().describe("The nextCursor of an earlier answer, for the messages before it."),
  since: id.optional().describe("The last message that you have. If it is reached, only later ones are sent."),
});
export type TranscriptQuery = z.output<typeof transcriptQuery>;

export const transcript = z
  .object({
    items: z.array(message).describe("The latest messages of the conversation, oldest first."),
    nextCursor: id.nullable().describe("The message before the items, which is `since` when that was reached."),
    pending: z.array(message).describe("The messages that wait to join the conversation."),
    turns: z
      .array(turn.pick({ id: true, status: true, waitingFor: true, until: true, waitMessage: true, error: true }))
      .describe("The turns of these messages and of `since`, and all that have not ended."),
    lastEvent: z.int().describe("All of this is as it stood at that event."),
    draftAfter: z.int().describe("The deltas after this event are in none of the messages."),
    streamAfter: z.int().describe("Stream from here to get those deltas, and the output of running tools."),
  })
  .meta({ id: "Transcript" });
export type Transcript = z.infer<typeof transcript>;

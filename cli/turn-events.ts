import { setTimeout as sleep } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { SessionEvent } from "../schema/event.ts";
import { request, Unreachable } from "./connect.ts";

const reconnectForMs = 60_000;

/** The events of the turn that a `/v1/chat` response streams, to its end. A broken stream resumes by itself. */
export async function* turnEvents(first: Response): AsyncGenerator<SessionEvent> {
  const [sessionId, turnId] = [first.headers.get("x-perdure-session"), first.headers.get("x-perdure-turn")];
  let after = "";
  let deadline = 0;
  for (let response: Response | undefined = first; ; response = undefined) {
    try {
      response ??= await request("GET", `/v1/sessions/${sessionId}/events`, undefined, { "last-event-id": after });
      deadline = 0;
      const frames = response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { id, data } of frames) {
        after = id ?? after;
        const event = JSON.parse(data) as SessionEvent;
        if (event.turnId !== turnId) continue;
        yield event;
        if (event.type === "turn.ended") return;
      }
    } catch (error) {
      // A body that breaks off is a TypeError.
      deadline ||= Date.now() + reconnectForMs;
      if (!(error instanceof Unreachable || error instanceof TypeError) || Date.now() > deadline) throw error;
    }
    await sleep(500);
  }
}

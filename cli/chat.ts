import type { StreamEvent } from "../api/client/index.ts";
import { openChatScreen } from "./chat-screen.ts";
import { existingSession, saveSession, type SessionOptions } from "./choose-session.ts";
import { api, byId, patientApi } from "./connect.ts";
import { UsageError } from "./exit-codes.ts";
import { globalOptions, note } from "./output.ts";
import { createPrompts } from "./prompts.ts";
import { connectionNotes, describeCall, showEvent } from "./show-event.ts";

const shownOnResume = 20;

export async function chat(options: SessionOptions): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || globalOptions.json) {
    throw new UsageError('"perdure chat" needs a terminal. For pipes and JSON, use "perdure run".');
  }
  const resumed = await existingSession(options);
  const { id, agent, model } = await saveSession(resumed, options);
  const client = patientApi();
  const past = await client.get("/v1/sessions/{id}/transcript", { ...byId(id), query: { limit: shownOnResume } });
  const waiting = await client.get("/v1/approvals", { query: { sessionId: id, status: "pending" } });
  const open = new Set(past.turns.filter(({ status }) => /queued|running|waiting/.test(status)).map((turn) => turn.id));

  const left = new AbortController();
  // Requests go one at a time, so that messages keep their order and a Ctrl-C comes after the message before it.
  let requests: Promise<unknown> = Promise.resolve();
  let [unsent, isEmpty] = [0, !resumed];
  const inOrder = (request: () => Promise<unknown>) => {
    requests = requests.then(request).catch((error: Error) => screen.note(error.message));
  };
  let latestTurn: string | null = null;

  const screen = openChatScreen({
    onMessage(text) {
      if (text.trim() === "/exit") return screen.close();
      [unsent, isEmpty] = [unsent + 1, false];
      inOrder(async () => (latestTurn = (await client.steer(id, text).finally(() => unsent--)).turnId));
    },
    onInterrupt() {
      const wasSending = unsent > 0;
      if (open.size === 0 && !wasSending) return false;
      const turns = () => new Set(wasSending && latestTurn ? [...open, latestTurn] : open);
      inOrder(() => Promise.all([...turns()].map((turnId) => api().cancel(turnId))));
      return true;
    },
    onClose: () => left.abort(),
  });
  const prompts = createPrompts(screen, screen.ask);

  screen.note(`${agent}${model ? ` on ${model}` : ""}. Type during a turn to steer it. Ctrl-C cancels, Ctrl-D leaves.`);
  for (const { role, text, parts } of [...past.items, ...past.pending]) {
    if (text) screen.answer(`${role === "user" ? "> " : ""}${text}\n`);
    for (const part of parts) if (part.type === "tool_call") screen.note(describeCall(part));
  }
  for (const approval of waiting.items) prompts.add({ ...approval, approvalId: approval.id });
  screen.setBusy(open.size > 0);

  const isNew = (event: StreamEvent) => event.id > (event.type === "text.delta" ? past.draftAfter : past.lastEvent);
  try {
    const from = { after: past.streamAfter, signal: left.signal, onConnection: connectionNotes(screen) };
    for await (const event of client.events(id, from)) {
      if (!isNew(event)) continue;
      // Another client may have written here.
      isEmpty = false;
      await showEvent(event, screen, prompts);
      if (event.type === "turn.queued" || event.type === "turn.started") open.add(event.turnId);
      else if (event.type === "turn.ended") open.delete(event.turnId);
      else continue;
      screen.setBusy(open.size > 0);
    }
  } catch (error) {
    if (!left.signal.aborted) throw error;
  } finally {
    screen.close();
  }
  await requests;
  if (isEmpty) await api().delete("/v1/sessions/{id}", byId(id));
  else note(`${open.size > 0 ? "The turn goes on. " : ""}To come back: perdure chat --session ${id}`);
}

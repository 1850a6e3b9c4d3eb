import type { Launch } from "../driver.ts";
import { readLines } from "../read-lines.ts";

interface Message {
  id?: number | string;
  method?: string;
  params?: { callId?: string; turn?: { status: string; error?: { message: string } } };
  result?: unknown;
  error?: { message: string };
}

/** Speaks JSON-RPC with `codex app-server`, a line for each message. */
export function startAppServer({ path, home, spawn, callTool }: Launch) {
  const child = spawn(path, ["app-server", "--strict-config"], { CODEX_HOME: home });
  const send = (message: object) => void child.stdin.write(`${JSON.stringify(message)}\n`);
  const replies = new Map<Message["id"], (result: unknown) => void>();
  const turn = Promise.withResolvers<void>();

  async function receive(message: Message): Promise<void> {
    const { id, method, params, result, error } = message;
    if (method === "item/tool/call") {
      const { output: text, ok: success } = await callTool(params!.callId!);
      send({ id, result: { success, contentItems: [{ type: "inputText", text }] } });
    } else if (method === "turn/completed") {
      if (params!.turn!.status !== "completed") throw new Error(params!.turn!.error?.message ?? params!.turn!.status);
      turn.resolve();
    } else if (method) {
      // Any other request is for leave to do something itself.
      if (id !== undefined) send({ id, error: { code: -32_601, message: "Declined." } });
    } else if (error) throw new Error(error.message);
    else if (replies.has(id)) replies.get(id)!(result);
    else throw new Error(`It wrote what is not its protocol: ${JSON.stringify(message).slice(0, 200)}`);
  }
  readLines(child.stdout, turn.reject, (message) => void receive(message).catch(turn.reject));

  return {
    turnEnded: turn.promise,
    notify: (method: string) => send({ method }),
    request<Result>(method: string, params: object): Promise<Result> {
      const id = replies.size;
      const reply = new Promise((resolve) => replies.set(id, resolve));
      send({ id, method, params });
      return Promise.race([reply, turn.promise.then(() => reply)]) as Promise<Result>;
    },
  };
}

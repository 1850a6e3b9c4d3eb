import { createHmac } from "node:crypto";
import type { ConfigOf } from "../../../schema/config/channels/index.ts";
import type { Adapter, Listener } from "../adapter.ts";
import { connectionLife } from "../connection-life.ts";
import { loadLibrary } from "../load-library.ts";
import { badSignature, isSigned } from "../signature.ts";
import { clientOptions, logger, packages } from "./api.ts";
import { parsePayload } from "./parse.ts";

const freshSeconds = 300;

export const slackWebhook =
  (signingSecret: string): Adapter["webhook"] =>
  async ({ headers, body }) => {
    const time = headers.get("x-slack-request-timestamp");
    const signature = createHmac("sha256", signingSecret).update(`v0:${time}:`).update(body).digest("hex");
    const fresh = Math.abs(Date.now() / 1000 - Number(time)) <= freshSeconds;
    if (!fresh || !isSigned(headers.get("x-slack-signature"), `v0=${signature}`)) throw badSignature();
    // Events are JSON. A slash command is a form, and a press is JSON in a form.
    const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
    const form = isForm ? Object.fromEntries(new URLSearchParams(body.toString())) : { payload: body.toString() };
    const payload = form.payload ? (JSON.parse(form.payload) as Record<string, unknown>) : form;
    if (payload.type === "url_verification") return { events: [], answer: { challenge: payload.challenge } };
    // This answer leaves the command in view, as other platforms do.
    return { events: parsePayload(payload), answer: payload.command ? { response_type: "in_channel" } : undefined };
  };

export async function listenToSocket(config: ConfigOf<"slack">, listener: Listener) {
  const { SocketModeClient } = await loadLibrary(import("@slack/socket-mode"), packages);
  const socket = new SocketModeClient({
    appToken: config.appToken!,
    autoReconnectEnabled: false,
    clientOptions: clientOptions(config),
    logger,
  });
  const life = connectionLife(listener.signal);
  socket.on("slack_event", ({ body, ack }: { body: unknown; ack: () => Promise<void> }) => {
    listener
      .commit(parsePayload(body))
      .then(() => ack())
      .catch(life.fail);
  });
  socket.on("disconnected", life.end);
  socket.start().then(() => listener.connected(), life.fail);
  try {
    await life.over;
  } finally {
    void socket.disconnect();
  }
}

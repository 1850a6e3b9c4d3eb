import type { Backend } from "../../infra/backend.ts";
import { refuseSuspended } from "../../infra/stores/suspensions.ts";
import { readStanding } from "../../infra/stores/usage.ts";
import { asRefusal } from "../../infra/postgres/errors.ts";
import { cleanText } from "../../schema/clean.ts";
import { Refusal } from "../../schema/refusal.ts";
import type { Upstream } from "../providers/upstream.ts";
import { bearer } from "../providers/wire.ts";
import { findModel } from "../routing/models.ts";
import { checkBudgets } from "../usage/check-budgets.ts";
import { loggedCall } from "../usage/logged-call.ts";
import { billFor } from "./transcription-bill.ts";

interface Recording {
  userId: string;
  model: string;
  name: string;
  mediaType: string;
  data: Buffer<ArrayBuffer>;
}

const totalMs = 120_000;

/** One budgeted and logged call to OpenAI's transcription route, which many other servers have too. */
export async function transcribe(
  { db: { sql }, config: { current: config }, signal }: Backend & { signal: AbortSignal },
  { userId, model: ref, name, mediaType, data }: Recording,
): Promise<string> {
  const model = findModel(config, ref)!;
  const { provider } = model;
  const requester = { purpose: "transcription", userId };
  const [, [standing]] = await sql
    .batch([refuseSuspended(sql, userId), readStanding(sql, config.budgets, requester)])
    .catch((error) => Promise.reject(asRefusal(error) as Error));
  const spent = checkBudgets(config.budgets, standing!);
  if (spent) throw new Refusal(429, spent.reason, spent.message);

  const body = new FormData();
  body.set("model", model.name);
  body.set("file", new File([data], name, { type: mediaType }));
  const url = `${(provider.baseUrl ?? "https://api.openai.com/v1").replace(/\/$/, "")}/audio/transcriptions`;
  const headers = { ...bearer(provider.apiKey), ...provider.headers };

  async function send(upstream: Upstream) {
    const response = await upstream.fetch(url, { method: "POST", headers, body, redirect: "manual" });
    const answer = (await response.json()) as { text?: unknown; usage?: unknown };
    if (response.ok && typeof answer.text === "string") return { ...answer, text: cleanText(answer.text).trim() };
    throw new Error("The answer held no transcript.");
  }
  const { text } = await loggedCall(sql, { requester, model: ref, totalMs, signal }, send, (answer) =>
    billFor(config, model, answer.text, answer.usage),
  );
  if (!text) throw new Refusal(400, "no_speech", "Sorry, I heard no words in that voice note.");
  return text;
}

import { type Signal, signal } from "@preact/signals";
import { token } from "../data/api.ts";
import type { Attachment } from "./attachments.tsx";

const texts = new Map<string, Signal<string>>();
const files = new Map<string, Signal<Attachment[]>>();
const maxKept = 100_000;

token.subscribe(() => (texts.clear(), files.clear()));

/** What has been typed in a chat and not sent. It survives a reload of the tab. */
export function unsent(sessionId = "new"): Signal<string> {
  const key = `perdure.unsent.${sessionId}`;
  if (!texts.has(key)) {
    const text = signal(sessionStorage.getItem(key) ?? "");
    text.subscribe((now) =>
      now && now.length <= maxKept ? sessionStorage.setItem(key, now) : sessionStorage.removeItem(key),
    );
    texts.set(key, text);
  }
  return texts.get(key)!;
}

/** Its attachments, which survive a visit to another page. */
export function unsentFiles(sessionId = "new"): Signal<Attachment[]> {
  if (!files.has(sessionId)) files.set(sessionId, signal([]));
  return files.get(sessionId)!;
}

import { type Signal, signal } from "@preact/signals";
import { token } from "../data/api.ts";

const texts = new Map<string, Signal<string>>();
const maxKept = 100_000;

token.subscribe(() => texts.clear());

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

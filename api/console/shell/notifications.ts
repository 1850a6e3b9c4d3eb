import { stored } from "../data/stored.ts";

export const notifying = stored<"on" | "off">("notifications", "off");

export async function toggleNotifications(): Promise<void> {
  if (notifying.value === "on") return void (notifying.value = "off");
  if (!isSecureContext) throw new Error("Browsers allow notifications only over HTTPS.");
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser blocks notifications from this site. Allow them in its settings.");
  }
  notifying.value = "on";
}

export interface News {
  /** Several tabs with the same news make one notification. */
  tag: string;
  title: string;
  body: string;
  path: string;
}

/** Stays quiet about the page that the user is looking at. */
export async function notify({ tag, title, body, path }: News): Promise<void> {
  if (notifying.value === "off" || Notification.permission !== "granted") return;
  if (document.hasFocus() && location.pathname === path) return;
  const worker = await navigator.serviceWorker.ready;
  await worker.showNotification(title, { tag, body: body.slice(0, 300), data: path, icon: "/icon-192.png" });
}

import { useEffect } from "preact/hooks";
import { navigate } from "wouter-preact/use-browser-location";
import { sidebarOpen } from "../ui/page.tsx";

export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl ";

export function useShortcuts(search: () => void): void {
  useEffect(() => {
    const actions: Record<string, () => unknown> = {
      k: search,
      b: () => (sidebarOpen.value = !sidebarOpen.value),
      "shift+o": () => navigate("/"),
    };
    function onKey(event: KeyboardEvent) {
      const action =
        (event.ctrlKey || event.metaKey) && actions[(event.shiftKey ? "shift+" : "") + event.key.toLowerCase()];
      if (!action) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

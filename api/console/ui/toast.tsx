import { signal } from "@preact/signals";
import { CircleAlert } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";

interface Toast {
  text: string;
  failed?: boolean;
  action?: { label: string; run(): void };
}

const shown = signal<Toast>();

export function toast(text: string, more: Omit<Toast, "text"> = {}): void {
  const own = (shown.value = { text, ...more });
  setTimeout(() => shown.value === own && (shown.value = undefined), more.failed || more.action ? 10_000 : 4000);
}

export function Toasts() {
  const { text, failed, action } = shown.value ?? {};
  const box = useRef<HTMLDivElement>(null);
  // As a popover it lies above an open dialog.
  useEffect(() => void box.current?.togglePopover(Boolean(text)), [shown.value]);
  return (
    <div ref={box} popover="manual" class="toast" role="alert">
      {failed && <CircleAlert />}
      <span>{text}</span>
      {action && (
        <button type="button" onClick={() => ((shown.value = undefined), action.run())}>
          {action.label}
        </button>
      )}
    </div>
  );
}

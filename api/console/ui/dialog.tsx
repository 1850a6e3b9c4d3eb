import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, IconButton } from "./button.tsx";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current!.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "dialog wide" : "dialog"} aria-label={title} closedby="any" onClose={onClose}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
      </div>
      <IconButton class="close" label="Close" icon={X} onClick={onClose} />
    </dialog>
  );
}

interface Request {
  title: string;
  text?: string;
  /** The words on the button that goes ahead. */
  action: string;
  danger?: boolean;
  fields?: ComponentChildren;
}

const asked = signal<Request & { resolve: (values?: Record<string, string>) => void }>();

/** Asks before going ahead. Gives the values of the named fields, or undefined if the user backs out. */
export const ask = (request: Request): Promise<Record<string, string> | undefined> =>
  new Promise((resolve) => (asked.value = { ...request, resolve }));

export function Asking() {
  if (!asked.value) return null;
  const { title, text, action, danger, fields, resolve } = asked.value;
  const close = (values?: Record<string, string>) => ((asked.value = undefined), resolve(values));
  return (
    <Dialog title={title} onClose={() => close()}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          close(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
        }}
      >
        {text && <p class="muted">{text}</p>}
        {fields}
        <div class="row end">
          <Button onClick={() => close()}>Cancel</Button>
          <Button type="submit" kind={danger ? "danger" : "primary"}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

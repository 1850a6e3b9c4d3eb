import { Paperclip } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";

/** Takes files that are dropped anywhere in the window, which the browser would otherwise open. */
export function DropTarget({ onDrop }: { onDrop: (files: File[]) => void }) {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    function onDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    }
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, stop);
    return () => stop.abort();
  }, []);
  return over ? (
    <p class="drop-target">
      <Paperclip /> Drop to attach
    </p>
  ) : null;
}

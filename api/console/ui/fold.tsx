import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  summary: ComponentChildren;
  /** How it stands until the user says otherwise. */
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A line that opens to show more. What is folded away is not rendered. */
export function Fold({ summary, open: initially = false, class: more = "", children }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? initially;
  return (
    <div class={`fold ${more}`}>
      <button type="button" aria-expanded={open} onClick={() => setChosen(!open)}>
        {summary}
        <ChevronRight class="chevron" />
      </button>
      {open && <div class="fold-body stack tight">{children}</div>}
    </div>
  );
}

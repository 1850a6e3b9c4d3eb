import { useLayoutEffect, useRef } from "preact/hooks";
import type { MathToken } from "./math-tokens.ts";

/** Shows its source until it is typeset, and for good if it cannot be. */
export function Formula({ raw, tex, display }: MathToken) {
  const place = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = place.current!;
    element.textContent = raw;
    import("./typeset.ts").then(({ typeset }) => element.replaceChildren(typeset(tex, display))).catch(() => {});
  }, [raw]);
  return (
    <span key={raw} ref={place} class={display ? "formula display" : "formula"} tabIndex={display ? 0 : undefined} />
  );
}

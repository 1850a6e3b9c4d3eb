import { signal, useComputed, useSignal } from "@preact/signals";
import { dateTime, relative } from "./format.ts";

const tick = signal(0);
setInterval(() => tick.value++, 1000);

/** "5 minutes ago" or "in 2 hours", kept current, with the exact time as its tooltip. */
export function Time({ at }: { at: string }) {
  const time = useSignal(at);
  time.value = at;
  const text = useComputed(() => (tick.value, relative(time.value, Date.now())));
  return (
    <time dateTime={at} title={dateTime(at)}>
      {text}
    </time>
  );
}

import type { ModelEvent } from "../providers/provider.ts";

/**
 * Passes a model's events on up to the first stop sequence. It is done here because many models refuse the parameter.
 * Text is held while it may be the beginning of one.
 */
export function stopAt(stops: readonly string[], pass: (event: ModelEvent) => void): (event: ModelEvent) => void {
  const longest = Math.max(...stops.map(({ length }) => length));
  let held = "";
  let stopped = false;
  function release(length: number): void {
    if (length > 0) pass({ type: "text", delta: held.slice(0, length) });
    held = held.slice(length);
  }
  function read(delta: string): void {
    held += delta;
    // A model would have stopped at the one that ends first.
    const [found] = stops
      .map((stop) => ({ at: held.indexOf(stop), length: stop.length }))
      .filter(({ at }) => at >= 0)
      .toSorted((a, b) => a.at + a.length - b.at - b.length || a.at - b.at);
    stopped = !!found;
    if (found) return release(found.at);
    let safe = Math.max(held.length - longest, 0);
    while (!stops.some((stop) => stop.startsWith(held.slice(safe)))) safe++;
    release(safe);
  }
  return (event) => {
    if (stopped) return event.type === "finish" ? pass({ ...event, reason: "stop" }) : undefined;
    if (event.type === "text") return read(event.delta);
    if (event.type !== "reasoning") release(held.length);
    pass(event);
  };
}

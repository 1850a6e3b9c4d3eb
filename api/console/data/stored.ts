import { type Signal, signal } from "@preact/signals";

/** A value that survives a reload, and is the same in every tab. */
export function stored<Value extends string>(name: string, initial: Value): Signal<Value> {
  const key = `perdure.${name}`;
  const read = () => (localStorage.getItem(key) as Value | null) ?? initial;
  const value = signal(read());
  value.subscribe((now) => (now === initial ? localStorage.removeItem(key) : localStorage.setItem(key, now)));
  addEventListener("storage", () => (value.value = read()));
  return value;
}

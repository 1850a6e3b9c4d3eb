import { addAbortListener } from "node:events";

/** One socket's life, for an adapter's `listen`. `over` settles on the signal, on `end` or on `fail`. */
export function connectionLife(signal: AbortSignal) {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const end = () => resolve();
  const watch = addAbortListener(signal, end);
  return { over: promise.finally(() => watch[Symbol.dispose]()), end, fail: reject };
}

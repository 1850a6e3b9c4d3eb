import { ChannelError } from "./adapter.ts";

/** The large platform libraries are optional peers. `packages` is what to install if this one is missing. */
export async function loadLibrary<Library>(loading: Promise<Library>, packages: string): Promise<Library> {
  try {
    return await loading;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    const advice = `This channel needs a library. Run "npm install ${packages}" beside Perdure, and restart it.`;
    throw new ChannelError("rejected", advice);
  }
}

/** Keeps what `make` gives, but not a failure. */
export function remembered<Value>(make: () => Promise<Value>) {
  let kept: Promise<Value> | undefined;
  const forget = () => void (kept = undefined);
  const get = () =>
    (kept ??= make().catch((error: unknown) => {
      forget();
      throw error;
    }));
  return Object.assign(get, { forget });
}

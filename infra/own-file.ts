import { extname } from "node:path";

/** The folder that holds `schema/`, `api/` and the rest: the clone, or `dist/` in the package. */
export const codeRoot = new URL("../", import.meta.url);

/**
 * One of our files that is loaded by path, such as a thread's entry point: `ownFile("./thread.ts", import.meta.url)`.
 * The package has `.js` in place of `.ts`, and every other file as it is in the clone.
 */
export const ownFile = (path: string, from: string | URL): URL =>
  new URL(path.replace(/\.ts$/, extname(import.meta.url)), from);

import { registerHooks } from "node:module";

/** The config file and the user's modules that it imports, as they were when it was last read without a fault. */
export interface ConfigSnapshot {
  url: string;
  modules: Record<string, { format: string | null | undefined; source: string }>;
}

const ownRoot = new URL("../../", import.meta.url);
const isUsers = (url: string) =>
  url.startsWith("file:") && !url.includes("/node_modules/") && !url.startsWith(`${ownRoot.href}schema/`);

/**
 * Imports the config into this thread. Modules in the snapshot are taken from it, so that a later bad edit cannot
 * break a new thread, and the others are added to it.
 */
export async function importConfig({ url, modules }: ConfigSnapshot): Promise<unknown> {
  registerHooks({
    resolve(specifier, context, next) {
      const direct = URL.parse(specifier, context.parentURL)?.href;
      if (direct && direct in modules) return { url: direct, shortCircuit: true };
      // A config in any folder can import these two.
      const ours = /^(perdure|zod)(\/|$)/.test(specifier) && context.parentURL && isUsers(context.parentURL);
      return next(specifier, ours ? { ...context, parentURL: ownRoot.href } : context);
    },
    load(moduleUrl, context, next) {
      if (!isUsers(moduleUrl)) return next(moduleUrl, context);
      if (!(moduleUrl in modules)) {
        // The config is an ES module whatever the nearest package.json says, and so is the user's TypeScript.
        const forced = moduleUrl.endsWith(".ts") ? "module-typescript" : moduleUrl === url ? "module" : context.format;
        const { format, source } = next(moduleUrl, { ...context, format: forced });
        modules[moduleUrl] = { format, source: typeof source === "string" ? source : new TextDecoder().decode(source) };
      }
      return { ...modules[moduleUrl]!, shortCircuit: true };
    },
  });
  return ((await import(url)) as { default?: unknown }).default;
}

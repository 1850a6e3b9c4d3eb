import { existsSync } from "node:fs";
import { type Check, failed, ok } from "../doctor/check.ts";
import { installCommand, locateEngine } from "./locate-engine.ts";
import { runtimeOfCredential } from "./runtime.ts";

/** The engines that an agent or a subscription needs. */
export const checkEngines: Check = ({ config: { agents, providers, runtimes } }) => {
  const used = [
    ...Object.values(agents).map(({ runtime }) => runtime),
    ...Object.values(providers).map(runtimeOfCredential),
  ];
  const engines = (["claude", "codex"] as const)
    .filter((name) => used.includes(name))
    .map((name) => {
      try {
        return ok(`engine ${name}`, `It is at ${locateEngine(name, runtimes.folder)}.`);
      } catch {
        return failed(`engine ${name}`, "It is not installed.", `Run "${installCommand(name, runtimes.folder)}".`);
      }
    });
  const signIns = Object.entries(providers).flatMap(([name, { subscription }]) =>
    subscription?.authFile && !existsSync(subscription.authFile)
      ? failed(`provider ${name}`, `There is no ${subscription.authFile}.`, 'Sign in with "codex login".')
      : [],
  );
  return [...engines, ...signIns];
};

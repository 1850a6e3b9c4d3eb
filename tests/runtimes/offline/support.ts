import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { scratchFolder } from "../../support/environment.ts";
import { startPerdure } from "../../support/perdure.ts";
import { enginesFolder } from "../offline.ts";
import { startFront } from "./front.ts";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "Run this through runOffline.");

/** Each way to run: a runtime, if it is not the credential's, and a provider. */
export const ways = {
  native: { provider: "anthropic" },
  claude: { provider: "keyed", runtime: "claude" },
  "claude by subscription": { provider: "max" },
  "codex by sign-in": { provider: "plus" },
  "codex through the proxy": { provider: "anthropic", runtime: "codex" },
};

const claims = { exp: 4e9, "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "dummy" } };
export const signInToken = ["{}", JSON.stringify(claims), "dummy"]
  .map((part) => Buffer.from(part).toString("base64url"))
  .join(".");

export async function startWithEngines({ config = {}, ...options } = {}) {
  const front = await startFront();
  const authFile = join(scratchFolder(), "auth.json");
  const tokens = { id_token: signInToken, access_token: signInToken, refresh_token: "dummy", account_id: "dummy" };
  writeFileSync(authFile, JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date() }));
  const whole = ({ runtimes, ...rest }) => ({
    providers: {
      keyed: { protocol: "anthropic", baseUrl: front.url, apiKey: "dummy-engine-key" },
      max: { protocol: "anthropic", baseUrl: front.url, subscription: { token: "dummy-setup-token" } },
      plus: { protocol: "openai-responses", baseUrl: `${front.url}/codex`, subscription: { authFile } },
    },
    runtimes: { folder: enginesFolder, ...runtimes },
    ...rest,
  });
  const perdure = await startPerdure({ embedded: true, config: whole(config), ...options });
  front.target = perdure.mock.url;
  const { close, writeConfig } = perdure;
  return Object.assign(perdure, {
    front,
    authFile,
    writeConfig: (changed) => writeConfig(whole(changed)),
    close: () => (front.close(), close()),
    /** The engines that run in this instance's data folder. */
    engines: () =>
      globSync("/proc/[0-9]*").flatMap((folder) => {
        try {
          const [args, env] = ["cmdline", "environ"].map((file) =>
            readFileSync(join(folder, file), "utf8").split("\0"),
          );
          const isEngine =
            args[0].startsWith(enginesFolder) && env.some((each) => each.startsWith(`HOME=${perdure.home}`));
          return isEngine && /app-server|stream-json/.test(args.join())
            ? { pid: Number(folder.slice(6)), args, env }
            : [];
        } catch {
          return [];
        }
      }),
  });
}

import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { bareEnvironment, scratchFolder } from "../support/environment.ts";
import { call } from "../support/mock/server.ts";

export const bash = (command) => call("bash", { command });

/** A folder that sessions are bound to, and a shell in it that stands for the person who owns it. */
export function boundFolder(perdure) {
  const root = realpathSync(scratchFolder());
  return {
    root,
    sh: (command) => execFileSync("sh", ["-ec", command], { cwd: root, env: bareEnvironment(), encoding: "utf8" }),
    async session(script) {
      const session = await perdure.session(script, { workspace: { folder: root }, permissionMode: "trust" });
      const post = (action, body) => perdure.api.post(`/v1/sessions/${session.id}/${action}`, body);
      const files = async (action, body) => {
        const { restored, skipped } = await post(action, body);
        return [...restored, ...skipped.map(({ path, reason }) => `${path}: ${reason}`)];
      };
      return {
        ...session,
        rewind: ({ id: turnId }, more) => files("rewind", { turnId, ...more }),
        undo: () => files("rewind/undo"),
      };
    },
  };
}

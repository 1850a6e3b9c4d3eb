import type { Command } from "commander";
import type { Cooldown } from "../schema/usage.ts";
import { listAll, requestJson } from "./connect.ts";

export function addCooldownCommands(program: Command): void {
  const cooldowns = program.command("cooldowns").description("see and clear the models that are being avoided");
  cooldowns
    .command("list", { isDefault: true })
    .description("print each model's state, until when it lasts, its reason and what to do")
    .action(async () => {
      for await (const { model, state, until, reason, hint } of listAll<Cooldown>("/v1/admin/cooldowns")) {
        console.log([model, state, until, reason, hint].join("\t"));
      }
    });
  cooldowns
    .command("clear [provider/model]")
    .description("clear one model, or all, and wake the turns that wait")
    .action(async (model?: string) => {
      const query = model === undefined ? "" : `?model=${encodeURIComponent(model)}`;
      const { cleared } = await requestJson<{ cleared: string[] }>("DELETE", `/v1/admin/cooldowns${query}`);
      console.log(cleared.length > 0 ? `Cleared ${cleared.join(", ")}.` : "There was nothing to clear.");
    });
}

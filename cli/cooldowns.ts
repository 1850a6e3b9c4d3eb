import type { Command } from "commander";
import { api } from "./connect.ts";
import { print, printEach } from "./output.ts";

export function addCooldownCommands(program: Command): void {
  const cooldowns = program.command("cooldowns").description("see and clear the models that are being avoided");
  cooldowns
    .command("list", { isDefault: true })
    .description("print each model's state, until when it lasts, its reason and what to do")
    .action(() =>
      printEach(api().list("/v1/admin/cooldowns"), ({ model, state, until, reason, hint }) => [
        model,
        state,
        until,
        reason,
        hint,
      ]),
    );
  cooldowns
    .command("clear [provider/model]")
    .description("clear one model, or all, and wake the turns that wait")
    .action(async (model?: string) => {
      const { cleared } = await api().delete("/v1/admin/cooldowns", { query: { model } });
      print({ cleared }, cleared.length > 0 ? `Cleared ${cleared.join(", ")}.` : "There was nothing to clear.");
    });
}

import type { Command } from "commander";
import { api } from "./connect.ts";
import { note, printEach } from "./output.ts";

export function addModelCommands(program: Command): void {
  const models = program.command("models").description("list the models, and try one");
  models
    .command("list", { isDefault: true })
    .description("print the models that the config names, the default first")
    .action(async () => {
      const choices = await api().get("/v1/choices");
      const listed = choices.models.map((model, index) => ({ model, default: index === 0 }));
      await printEach(listed, (each) => (each.default ? [each.model, "default"] : [each.model]));
      if (!choices.hasProvider) note("Only the demo answers. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY.");
    });
  models
    .command("test [provider/model]")
    .description("make one call to a model, by default the first")
    .action(async (model?: string) => (await import("./doctor.ts")).testModel(model));
  program
    .command("agents")
    .description("print each agent's name, model and description")
    .action(async () =>
      printEach((await api().get("/v1/choices")).agents, ({ name, model, description }) => [name, model, description]),
    );
}

import type { Backend } from "../../infra/backend.ts";
import { historyAt } from "../../infra/stores/history.ts";
import { readPrompt } from "../../infra/stores/prompts.ts";
import { found, Refusal } from "../../schema/refusal.ts";
import { describeUnknownModel, findModel } from "../routing/models.ts";
import { asShown } from "./as-shown.ts";
import { compilePrompt } from "./compile-prompt.ts";
import type { PromptInput } from "./prompt-input.ts";
import { withFiles } from "./with-files.ts";

/** Compiles a step's request again, from the same input. A file that was sent as bytes is named instead. */
export async function whatWasSent({ db: { sql }, config }: Backend, id: string) {
  const [row] = await readPrompt<Pick<PromptInput, "system" | "tools">>(sql, id);
  const { recipe, layers, ...stored } = found(row, "model request", id);
  if (!recipe) throw new Refusal(409, "no_prompt", "Only the finished request of a step keeps what it was made of.");
  const model = findModel(config.current, stored.model);
  if (!model) throw new Refusal(409, "unknown_model", describeUnknownModel(config.current, stored.model));

  const history = await asShown(sql, await historyAt(sql, recipe.headId, recipe.summaryId), model, recipe.isRoom);
  const { prompt } = compilePrompt({ ...recipe, ...stored, history });
  const { system, tools, messages } = await withFiles(sql, model, prompt, recipe.budget);
  const withoutBytes = messages.map(({ role, parts }) => ({
    role,
    parts: parts.map((part) => ({ ...part, data: undefined })),
  }));
  return { model: stored.model, layers, system, tools, messages: withoutBytes };
}

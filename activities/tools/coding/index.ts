import { checkpointed } from "../../checkpoints/checkpointed.ts";
import { inFamily } from "../catalog/family.ts";
import { bash } from "./bash.ts";
import { cliFind, cliInstall } from "./cli-tools.ts";
import { edit } from "./edit.ts";
import { glob } from "./glob.ts";
import { grep } from "./grep.ts";
import { read } from "./read.ts";
import { todoWrite } from "./todo-write.ts";
import { write } from "./write.ts";

export const codingTools = [
  read,
  checkpointed(write),
  checkpointed(edit),
  glob,
  grep,
  checkpointed(bash),
  todoWrite,
  ...inFamily({ name: "cli", summary: "Find and install command-line tools" }, [cliFind, cliInstall]),
];

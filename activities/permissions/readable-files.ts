import { join } from "node:path";
import type { Backend } from "../../infra/backend.ts";
import { turnState } from "../../infra/stores/turn-state.ts";
import type { TurnRef } from "../../schema/workflow.ts";
import { rulesOf } from "./judge-call.ts";

/**
 * For a tool that shows the files below a path: whether the rules let it show one, as they would let `read`. Paths are
 * from the root. Without a rule that restricts, there is nothing to test.
 */
export async function readableFiles(backend: Backend, turn: TurnRef, tool: string, root: string, below: string) {
  const [state] = await turnState(backend.db.sql, turn);
  const rules = rulesOf(backend.config.current, state!);
  if (rules.every(({ decision, command, host }) => decision === "allow" || command || host)) return undefined;
  const { ruleFor } = await import("./rules.ts");
  const ruleAt = (name: string, fromRoot: string) =>
    ruleFor(rules, name, { path: { absolute: join(root, fromRoot), fromRoot } });
  // The call is running, so whatever this rule asks has been granted.
  const met = ruleAt(tool, below);
  return (file: string) =>
    [ruleAt("read", file), ruleAt(tool, file)].every((rule) => !rule || rule.decision === "allow" || rule === met);
}

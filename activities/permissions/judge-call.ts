import type { Backend } from "../../infra/backend.ts";
import { log } from "../../infra/log.ts";
import { patiently } from "../../infra/postgres/errors.ts";
import type { NewApproval } from "../../infra/stores/approvals.ts";
import type { JournalledCall } from "../../infra/stores/tool-calls.ts";
import type { TurnState } from "../../infra/stores/turn-state.ts";
import type { Config } from "../../schema/config.ts";
import { Refusal } from "../../schema/refusal.ts";
import { findAgent } from "../routing/models.ts";
import type { Tool } from "../tools/tool.ts";
import { type Ask, checkPermission, higherRisk, type Permission } from "./check-permission.ts";
import { modeOf } from "./modes.ts";
import { commandTargets, hostOf, memoryKey, pathTargets, subjectsOf } from "./targets.ts";
import type { ToolTraits } from "./tool-traits.ts";
import { fitsWildcard } from "./wildcard.ts";

export type Judgement =
  | Exclude<Permission, Ask>
  | { decision: "invalid"; problem: string }
  | { decision: "ask"; request: NewApproval; /** The `auto_review` model is asked first. */ reviewable: boolean };

type Call = Pick<JournalledCall, "name" | "input" | "risk" | "repeatsUnknown">;

/** All that the tool and the config say of it. Any one of them is enough to restrict it. */
const traitsOf = (config: Config, tool: Tool): Pick<ToolTraits, "approver" | "category">[] => [
  tool,
  (tool.waitsAs ? undefined : config.tools[tool.name]) ?? {},
  ...Object.entries(config.permissions.tools).flatMap(([glob, traits]) =>
    fitsWildcard(glob, tool.name) ? traits : [],
  ),
];

export const rulesOf = (config: Config, state: TurnState) => [
  ...config.permissions.rules,
  ...(findAgent(config, state.agent)?.rules ?? []),
];

async function judge(backend: Backend, state: TurnState, tool: Tool, call: Call): Promise<Judgement> {
  const { name, input } = call;
  const { userId, sessionId, turnId } = state;
  const config = backend.config.current;
  const checksFirst = Boolean(tool.subjects ?? tool.needsApproval ?? tool.waitsAs);
  const early = checksFirst && (await tool.check(input));
  if (early) return { decision: "invalid", problem: early };

  const rules = rulesOf(config, state);
  const subjects = subjectsOf(tool, input);
  const { command, path, url } = subjects;
  const targets = [
    ...(command === undefined ? [] : await commandTargets(command)),
    ...(path !== undefined && rules.some((rule) => rule.path) ? await pathTargets(backend, sessionId, path) : []),
    ...(url === undefined ? [] : [{ host: hostOf(url) }]),
  ];
  const ruleFor = rules.length > 0 ? (await import("./rules.ts")).ruleFor : undefined;
  const traits = traitsOf(config, tool);
  const key = memoryKey(name, subjects);
  const permission = checkPermission({
    ...state,
    mode: modeOf(config, state),
    risk: higherRisk(call.risk, tool.risk),
    needsAdmin: traits.some(({ approver }) => approver),
    targets: (targets.length > 0 ? targets : [{}]).map((each) => ({ ...each, rule: ruleFor?.(rules, name, each) })),
    concern: await tool.needsApproval?.(input, { userId, sessionId, turnId }, backend),
    runsElsewhere: tool.waitsAs !== undefined,
    remembered: key === undefined ? undefined : state.remembered[key],
    repeatsUnknown: call.repeatsUnknown,
  });
  if (permission.decision !== "ask") return permission;

  // Nobody should be asked to approve input that the tool would refuse.
  const problem = !checksFirst && (await tool.check(input));
  if (problem) return { decision: "invalid", problem };
  const { cause, detail, rememberable } = permission;
  return {
    decision: "ask",
    request: {
      kind: "tool",
      approver: cause === "admin" ? "admin" : "user",
      cause,
      detail,
      remembers: rememberable ? key : null,
      inputSchema: tool.waitsAs === "client_tool" ? undefined : tool.inputSchema,
    },
    reviewable: state.reviewer === "auto_review" && cause === "dangerous" && !traits.some(({ category }) => category),
  };
}

const byStrictness = ["allow", "ask", "deny", "invalid"];

/** A task's call must also pass as a call by its parent's agent. */
async function judgeInTree(backend: Backend, state: TurnState, tool: Tool, call: Call): Promise<Judgement> {
  const own = await judge(backend, state, tool, call);
  if (!state.task || state.task.parentAgent === state.agent) return own;
  const parents = await judge(backend, { ...state, agent: state.task.parentAgent }, tool, call);
  return byStrictness.indexOf(own.decision) > byStrictness.indexOf(parents.decision) ||
    (own.decision === "ask" && parents.decision === "ask" && !own.reviewable)
    ? own
    : parents;
}

/** Gathers the facts for the permission check. Runs when a call is journalled, and again just before the call runs. */
export const judgeCall = (backend: Backend, state: TurnState, tool: Tool, call: Call): Promise<Judgement> =>
  patiently(() => judgeInTree(backend, state, tool, call)).catch((error: Error) => {
    if (error instanceof Refusal) return { decision: "invalid", problem: error.message };
    log.error({ err: error, turnId: state.turnId, tool: tool.name }, "the permission check failed");
    return { decision: "deny", source: "check", reason: "This call could not be checked, so it did not run." };
  });

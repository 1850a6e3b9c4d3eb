import type { Spent, Standing } from "../../infra/stores/usage.ts";
import type { Budget, Budgets } from "../../schema/config/budgets.ts";
import { ModelError } from "../providers/failure.ts";

/** Why no more may be spent, if that is so. */
export function checkBudgets(budgets: Budgets, standing: Standing): ModelError | undefined {
  const { userId } = standing;
  if (standing.suspended) return new ModelError("user_suspended", `The user "${userId}" is suspended.`);
  const checks: [string, Budget | undefined, Spent | null][] = [
    ["turn", budgets.turn, standing.turn],
    Object.hasOwn(budgets.users, userId)
      ? [`users.${userId}`, budgets.users[userId], standing.user]
      : ["userPerDay", budgets.userPerDay, standing.user],
    ["instance", budgets.instance, standing.instance],
  ];
  for (const [name, budget, spent] of checks) {
    const unit = (["tokens", "usd"] as const).find((each) => spent && spent[each] >= (budget?.[each] ?? Infinity));
    if (unit) {
      return new ModelError(
        "budget_exceeded",
        `budgets.${name}.${unit} is ${budget![unit]}; ${spent![unit]} are spent.`,
      );
    }
  }
  return undefined;
}

import { Refusal } from "../../schema/refusal.ts";
import type { Grant } from "../../schema/token.ts";
import type { Call, Route } from "../route.ts";
import { followAs } from "./hide.ts";
import { notForTokens, rules, type TokenCall } from "./rules.ts";

/** The one place where a token is held to its rules. It throws at once if the route is not among them. */
export function confine({ method, path }: Route, grant: Grant) {
  const rule = rules[`${method} ${path}`];
  if (!rule) throw notForTokens(`${method.toUpperCase()} ${path}`);
  const { fields = [], withTasks } = rule;
  return {
    /** Narrows the call in place. `sent` is its body as it came, before defaults were filled in. */
    async narrow(call: Call, sent: unknown): Promise<void> {
      const { body } = call as TokenCall;
      // A field that validation dropped does nothing.
      const refused = Object.keys(sent ?? {}).find((name) => Object.hasOwn(body, name) && !fields.includes(name));
      if (refused) throw notForTokens(`${refused}: This field`);
      // A part that names something stored could bring in a tool's output.
      const parts = fields.includes("content") ? (body.content as { type: string }[]) : [];
      const other = parts.find(({ type }) => type !== "text" && type !== "file");
      if (other) throw notForTokens(`content: A ${other.type} part`);
      if (fields.includes("agent") && (body.agent ??= grant.agent) !== grant.agent) {
        throw notForTokens(`agent: "${body.agent as string}"`);
      }
      call.caller = { ...call.caller, token: { ...grant, withTasks } };
      call.follow = followAs(grant, call.follow);
      await rule.check?.(call as TokenCall, grant);
    },
    show(answer: unknown): unknown {
      if (!rule.show) return answer;
      const shown = rule.show(answer as never, grant);
      if (shown) return shown;
      throw new Refusal(404, "not_found", "There is nothing with this id that the token may see.");
    },
  };
}

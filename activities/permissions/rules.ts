import picomatch from "picomatch";
import type { Rule } from "../../schema/config/permissions.ts";
import type { CommandPart } from "./shell/split-command.ts";
import { fitsWildcard } from "./wildcard.ts";

/** One thing that a call acts on. A call that names none has one empty target. */
export interface Target extends Partial<CommandPart> {
  path?: { absolute: string; fromRoot: string };
  host?: string;
}

const fitsCommand = (glob: string, command: string | undefined) =>
  command !== undefined && (fitsWildcard(glob, command) || glob === `${command} *`);

/** As in .gitignore, a glob without a slash fits at any depth, and one that ends in a slash fits all that is below. */
function fitsPath(glob: string, { absolute, fromRoot }: NonNullable<Target["path"]>, restricts: boolean): boolean {
  const name = glob.replace(/\/$/, "");
  const whole = name.includes("/") ? name : `**/${name}`;
  const path = glob.startsWith("/") ? absolute : fromRoot;
  if (path === "") return /^\*+$/.test(glob);
  const globs = restricts || name !== glob ? [whole, `${whole}/**`] : whole;
  return picomatch.isMatch(path, globs, { dot: true, flags: restricts ? "is" : "s" });
}

/** A rule that allows must fit the call as it was written. One that restricts also fits its other spellings. */
function fits({ tool = "*", command, path, host, decision }: Rule, name: string, target: Target): boolean {
  const restricts = decision !== "allow";
  if (!fitsWildcard(tool, name)) return false;
  if (command) return fitsCommand(command, target.command) || (restricts && fitsCommand(command, target.bare));
  if (path) return target.path !== undefined && fitsPath(path, target.path, restricts);
  return !host || (target.host !== undefined && fitsWildcard(host, target.host));
}

export const ruleFor = (rules: readonly Rule[], name: string, target: Target): Rule | undefined =>
  rules.findLast((rule) => fits(rule, name, target));

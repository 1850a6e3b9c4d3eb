import { posix } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode, type WordPart } from "unbash";
import { isDestructive, isDisk } from "./destructive.ts";
import { afterOptions, innerCommands, type Word } from "./wrappers.ts";

/** One thing that a command line does, which must be allowed by itself. */
export interface CommandPart {
  /** Its words without their quotes, joined by single spaces. */
  command: string;
  /** The same without leading assignments, the program's folder and git's own options. */
  bare?: string;
  /** Why it asks in every mode, if it does. */
  hazard?: "is destructive" | "runs something that cannot be read beforehand";
}

const maxChars = 200_000;
const maxDepth = 8;
/** Of the syntax tree. The parser reads a substitution's text again for each one around it. */
const maxLevels = 64;

const isFixed = (part: WordPart): boolean =>
  part.type === "DoubleQuoted"
    ? part.parts.every(isFixed)
    : ["Literal", "SingleQuoted", "AnsiCQuoted"].includes(part.type);

const wordOf = (word: Command["args"][number]): Word =>
  word.type === "Word"
    ? // The test command's name is no glob.
      { value: word.value, fixed: word.text === "[" || (word.parts ?? []).every(isFixed) }
    : { value: word.text, fixed: false };

const joined = (words: Word[]) => words.map(({ value }) => value).join(" ");

const unreadable = (command: string): CommandPart => ({
  command,
  hazard: "runs something that cannot be read beforehand",
});
const tooDeep = unreadable("(nested too deeply)");

function simpleCommand(assignments: string[], words: Word[], depth: number): CommandPart[] {
  const [name, ...args] = words;
  const command = [...assignments, ...words.map(({ value }) => value)].join(" ");
  if (!name) return command ? [{ command }] : [];
  if (!name.fixed || depth > maxDepth) return [unreadable(command)];
  // Some file systems ignore case.
  const program = posix.basename(name.value).toLowerCase();
  const operands = program === "git" ? afterOptions(args, "-C -c --git-dir --work-tree --namespace") : args;
  const bare = `${program} ${joined(operands)}`.trimEnd();
  const inner = innerCommands(program, args).flatMap((each) => {
    if ("argv" in each) return simpleCommand([], each.argv, depth + 1);
    const readable = each.script.length > 0 && each.script.every(({ fixed }) => fixed);
    return readable ? splitScript(joined(each.script), depth + 1) : [unreadable(command)];
  });
  return [{ command, bare, hazard: isDestructive(program, operands) ? "is destructive" : undefined }, ...inner];
}

function partsOf(node: SyntaxNode, depth: number): CommandPart[] {
  switch (node.type) {
    case "Script":
      return node.errors?.length ? [unreadable(`(${node.errors[0]!.message})`)] : [];
    case "Command": {
      const assignments = node.prefix.flatMap((each) => (each.type === "Assignment" ? [each.text] : []));
      return simpleCommand(assignments, node.name ? [node.name, ...node.args].map(wordOf) : [], depth);
    }
    case "Redirect": {
      const target = node.target?.value ?? "";
      const duplicates = node.operator.endsWith("&") && /^(\d+-?|-)$/.test(target);
      if (node.operator === "<" || duplicates || /^\/dev\/(null|stdout|stderr)$/.test(target)) return [];
      return [{ command: `> ${target}`, hazard: isDisk(posix.normalize(target)) ? "is destructive" : undefined }];
    }
    case "CommandExpansion":
    case "ProcessSubstitution":
      return node.script ? [] : [unreadable(node.text)];
    // Each of these can set a variable such as PATH, or run a command that a variable holds.
    case "For":
    case "Select":
      return /^[A-Z_]+$/.test(node.name.value) ? [{ command: `${node.name.value}=` }] : [];
    case "ParameterExpansion":
      return /^\$\{#?\w+\}$/.test(node.text) ? [] : [{ command: node.text }];
    case "ArithmeticExpansion":
    case "ArithmeticCommand":
    case "ArithmeticFor":
      return [{ command: "(( ))" }];
    case "TestCommand":
      return [{ command: "[[ ]]" }];
    default:
      return [];
  }
}

function splitScript(source: string, depth: number): CommandPart[] {
  const parts: CommandPart[] = [];
  const visit = (node: SyntaxNode, level: number): void => {
    if (level > maxLevels) return void parts.push(tooDeep);
    for (const part of partsOf(node, depth)) parts.push(part);
    forEachChild(node, (child) => visit(child, level + 1));
  };
  try {
    visit(parse(source), 0);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    parts.push(tooDeep);
  }
  return parts;
}

/** Every command in a line of Bash, wherever it is nested, and each file that the line redirects output to. */
export function splitCommand(source: string): CommandPart[] {
  const parts = source.length > maxChars ? [unreadable(source)] : splitScript(source, 0);
  return parts.length > 0 ? parts : [{ command: source }];
}

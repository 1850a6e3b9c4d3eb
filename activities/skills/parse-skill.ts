import { parse } from "yaml";
import { z } from "zod";
import { cleanText } from "../../schema/clean.ts";
import { describeIssues } from "../../schema/refusal.ts";
import { type Skill, skillName } from "../../schema/skill.ts";

export type ParsedSkill = Omit<Skill, "source" | "error"> & {
  body: string;
  /** Set when it runs as a task. */
  fork?: { agent?: string };
};

const maxFrontMatterChars = 16_000;

const frontMatter = z.object(
  {
    name: z.string().optional(),
    description: z.string().optional(),
    "disable-model-invocation": z.stringbool().default(false),
    context: z.string().optional(),
    agent: z.string().optional(),
    "user-invocable": z.stringbool().default(true),
  },
  "Expected lines such as `name: value`",
);

function readFrontMatter(yaml: string): z.output<typeof frontMatter> {
  try {
    if (yaml.length > maxFrontMatterChars) throw new Error(`It is longer than ${maxFrontMatterChars} characters`);
    // A hint is customarily written as `[a] [b]`, which is not YAML.
    const value: unknown = parse(yaml.replace(/^argument-hint:.*$/m, ""), { schema: "failsafe", logLevel: "error" });
    const { data, error } = frontMatter.safeParse(value || {});
    if (error) throw new Error(describeIssues(error.issues));
    return data;
  } catch (error) {
    const [problem] = (error as Error).message.split(/:?\n/);
    throw new Error(`Its front matter is broken: ${problem!.slice(0, 200)}.`, { cause: error });
  }
}

/** Throws an error whose message is for the skill's author. A name that cannot follow a `/` gives way to `ownName`. */
export function parseSkill(source: string, ownName: string): ParsedSkill {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lines = text.split("\n");
  const isFence = (line: string) => line.trimEnd() === "---";
  const end = isFence(lines[0]!) ? lines.findIndex((line, index) => index > 0 && isFence(line)) + 1 : undefined;
  if (end === 0) throw new Error("Its front matter is broken: it has no closing --- line.");
  const fields = readFrontMatter(end ? ["", ...lines.slice(1, end - 1)].join("\n") : "");
  const body = lines.slice(end).join("\n").trim();
  const name = [fields.name, ownName].find((each) => skillName.safeParse(each).success);
  if (!name) throw new Error("It needs a name of up to 64 letters, digits or _ . : -.");
  const description = fields.description || body.split("\n", 1)[0]!.replace(/^#+ /, "");
  return {
    name,
    description: cleanText(description.replace(/\s+/g, " ").trim().slice(0, 1024)),
    modelInvocable: !fields["disable-model-invocation"],
    userInvocable: fields["user-invocable"],
    body,
    ...(fields.context === "fork" && { fork: { agent: fields.agent } }),
  };
}

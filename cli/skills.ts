import type { Command } from "commander";
import type { Skill } from "../schema/skill.ts";
import { listAll, request } from "./connect.ts";

const encode = encodeURIComponent;

async function print(path: string): Promise<void> {
  for await (const { name, source, description, error } of listAll<Skill>(path)) {
    // A skill's words are a stranger's, and must not drive the terminal.
    console.log(
      [name, source, error ? `Broken. ${error}` : description].map((text) => text.replace(/\p{Cc}/gu, " ")).join("\t"),
    );
  }
}

export function addSkillCommands(program: Command): void {
  const skills = program.command("skills").description("list, install and uninstall skills");
  skills
    .command("list", { isDefault: true })
    .description("print each skill's name, source and description")
    .option("-s, --session <id>", "as this session sees them")
    .action(({ session }: { session?: string }) =>
      print(`/v1/skills${session ? `?sessionId=${encode(session)}` : ""}`),
    );
  skills
    .command("catalogue [name]")
    .description("print the skills in a catalogue or, without a name, the catalogues")
    .action(async (name?: string) => {
      if (name) await print(`/v1/skill-catalogues/${encode(name)}/skills`);
      else for await (const each of listAll<{ name: string }>("/v1/skill-catalogues")) console.log(each.name);
    });
  skills
    .command("install <catalogue> <name>")
    .description("install a skill from a catalogue, or update it")
    .action(async (catalogue: string, name: string) => {
      await request("PUT", `/v1/skills/${encode(name)}`, { catalogue });
      console.log(`Installed ${name}.`);
    });
  skills
    .command("uninstall <name>")
    .description("remove an installed skill")
    .action(async (name: string) => {
      await request("DELETE", `/v1/skills/${encode(name)}`);
      console.log(`Uninstalled ${name}.`);
    });
}

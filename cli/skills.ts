import type { Command } from "commander";
import type { Skill } from "../schema/skill.ts";
import { api } from "./connect.ts";
import { print, printEach } from "./output.ts";

const cellsOf = ({ name, source, description, error }: Skill) => [
  name,
  source,
  error ? `Broken. ${error}` : description,
];

export function addSkillCommands(program: Command): void {
  const skills = program.command("skills").description("list, install and uninstall skills");
  skills
    .command("list", { isDefault: true })
    .description("print each skill's name, source and description")
    .option("-s, --session <id>", "as this session sees them")
    .action(({ session }: { session?: string }) =>
      printEach(api().list("/v1/skills", { query: { sessionId: session } }), cellsOf),
    );
  skills
    .command("catalogue [name]")
    .description("print the skills in a catalogue or, without a name, the catalogues")
    .action(async (name?: string) => {
      if (name) await printEach(api().list("/v1/skill-catalogues/{name}/skills", { params: { name } }), cellsOf);
      else await printEach(api().list("/v1/skill-catalogues"), (each) => [each.name]);
    });
  skills
    .command("install <catalogue> <name>")
    .description("install a skill from a catalogue, or update it")
    .action(async (catalogue: string, name: string) => {
      print(await api().put("/v1/skills/{name}", { params: { name }, body: { catalogue } }), `Installed ${name}.`);
    });
  skills
    .command("uninstall <name>")
    .description("remove an installed skill")
    .action(async (name: string) => {
      await api().delete("/v1/skills/{name}", { params: { name } });
      print({ deleted: name }, `Uninstalled ${name}.`);
    });
}

import { Puzzle } from "lucide-preact";
import { useLocation } from "wouter-preact";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useAction, useGet, useList, useMe } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Entries, Entry, Nothing, Section } from "../ui/entries.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";
import { toast } from "../ui/toast.tsx";
import { Servers } from "./servers.tsx";

type Skill = ItemOf<"/v1/skills">;

const sources = { workspace: "In your workspace", installed: "Installed", config: "For every user", catalogue: "" };

const Summary = ({ name, description, error }: Skill) => (
  <>
    <div class="row">
      <strong>{name}</strong> {error && <Badge tone="bad">Broken</Badge>}
    </div>
    <p class="muted">{error ?? description}</p>
  </>
);

function Own(skill: Skill) {
  const { name, source, userInvocable, modelInvocable, error } = skill;
  const remove = useAction(() => api.delete("/v1/skills/{name}", { params: { name } }));
  const uses = error ? [] : [userInvocable && `Type /${name}`, modelInvocable && "Agents use it as needed"];
  const actions = source === "installed" && (
    <Button kind="quiet" aria-label={`Uninstall ${name}`} busy={remove.busy} onClick={() => remove.run()}>
      Uninstall
    </Button>
  );
  return (
    <Entry about={[sources[source], ...uses]} actions={actions}>
      <Summary {...skill} />
    </Entry>
  );
}

function Offered({ skill, catalogue }: { skill: Skill; catalogue: string }) {
  const { name, error } = skill;
  const own = useGet("/v1/skills", { query: { limit: 1000 } }).data?.items;
  const installed = own?.some((each) => each.name === name && each.source === "installed");
  const install = useAction(async () => {
    await api.put("/v1/skills/{name}", { params: { name }, body: { catalogue } });
    toast(`${name} is ${installed ? "up to date" : "installed"}.`);
  });
  const verb = installed ? "Update" : "Install";
  const actions = !error && (
    <Button aria-label={`${verb} ${name}`} busy={install.busy} onClick={() => install.run()}>
      {verb}
    </Button>
  );
  return (
    <Entry actions={actions}>
      <Summary {...skill} />
    </Entry>
  );
}

function Catalogue({ name }: { name: string }) {
  const skills = useList("/v1/skill-catalogues/{name}/skills", { params: { name }, query: { limit: 30 } });
  return (
    <Section title={`From the catalogue “${name}”`}>
      <Listed query={skills} empty={<Nothing>It has no skills.</Nothing>}>
        {(items) => (
          <Entries>
            {items.map((skill) => (
              <Offered key={skill.name} skill={skill} catalogue={name} />
            ))}
          </Entries>
        )}
      </Listed>
    </Section>
  );
}

function SkillList() {
  const skills = useList("/v1/skills", { query: { limit: 50 } });
  const catalogues = useList("/v1/skill-catalogues");
  const empty = (
    <Empty icon={Puzzle} title="No skills yet">
      <p>
        A skill teaches agents one kind of task. Ask an agent to write one into <code>.agents/skills</code>, or install
        one from a catalogue that the config names.
      </p>
    </Empty>
  );
  return (
    <>
      <Listed query={skills} empty={empty}>
        {(items) => (
          <Entries>
            {items.map((skill) => (
              <Own key={skill.name} {...skill} />
            ))}
          </Entries>
        )}
      </Listed>
      <Listed query={catalogues} empty={null}>
        {(items) => items.map(({ name }) => <Catalogue key={name} name={name} />)}
      </Listed>
    </>
  );
}

export default function Skills() {
  const [location] = useLocation();
  const admin = useMe()?.admin;
  return (
    <Page title="Skills">
      {admin && <Tabs links={{ "/skills": "Skills", "/skills/mcp": "MCP servers" }} />}
      {admin && location === "/skills/mcp" ? <Servers /> : <SkillList />}
    </Page>
  );
}

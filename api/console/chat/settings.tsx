import { Bot, ChevronDown, Eye, ListChecks, ShieldCheck, Zap } from "lucide-preact";
import type { Session } from "../../client/index.ts";
import { useGet } from "../data/queries.ts";
import { ask } from "../ui/dialog.tsx";
import { Field } from "../ui/form.tsx";
import { words } from "../ui/format.ts";
import { Menu } from "../ui/menu.tsx";

export type Settings = Pick<Session, "agent" | "model" | "permissionMode" | "planMode">;

export interface SettingsProps {
  settings: Settings;
  onChange: (changed: Partial<Settings>) => void;
}

const modes = {
  explore: { icon: Eye, detail: "Only reads" },
  normal: { icon: ShieldCheck, detail: "Asks before anything dangerous" },
  trust: { icon: Zap, detail: "Asks only before destructive commands" },
};

export function ModeMenu({ settings: { permissionMode, planMode }, onChange }: SettingsProps) {
  const Icon = planMode ? ListChecks : modes[permissionMode].icon;
  const choices = (Object.keys(modes) as (keyof typeof modes)[]).map((mode) => ({
    ...modes[mode],
    label: words(mode),
    checked: mode === permissionMode,
    run: () => onChange({ permissionMode: mode }),
  }));
  const plan = {
    label: "Plan first",
    detail: "Only reads until you approve a plan",
    icon: ListChecks,
    checked: planMode,
  };
  const shown = planMode ? "Plan first" : words(permissionMode);
  return (
    <Menu
      label={`Permission mode: ${shown}`}
      groups={[choices, [{ ...plan, run: () => onChange({ planMode: !planMode }) }]]}
    >
      <Icon /> <span class="wide-only">{shown}</span>
    </Menu>
  );
}

export function AgentMenu({ settings: { agent }, onChange }: SettingsProps) {
  const agents = useGet("/v1/choices").data?.agents ?? [];
  if (agents.length < 2) return null;
  const choices = agents.map(({ name, description }) => ({
    label: name,
    detail: description?.split("\n")[0],
    checked: name === agent,
    run: () => onChange({ agent: name }),
  }));
  return (
    <Menu label={`Agent: ${agent}`} groups={[choices]}>
      <Bot /> <span class="wide-only">{agent}</span>
    </Menu>
  );
}

export function ModelMenu({ settings: { agent, model }, onChange }: SettingsProps) {
  const { agents = [], models = [] } = useGet("/v1/choices").data ?? {};
  const fixed = agents.find(({ name }) => name === agent)?.model;
  const short = (ref = "") => ref.slice(ref.indexOf("/") + 1);
  if (fixed)
    return (
      <small class="clip" title={`The agent ${agent} has its own model`}>
        {short(fixed)}
      </small>
    );

  async function other() {
    const fields = (
      <Field label="Model" hint="A provider of the config, a slash, and the model's name.">
        <input name="model" required pattern="[^\/]+\/.+" placeholder="provider/model" />
      </Field>
    );
    const given = await ask({ title: "Use another model", action: "Use it", fields });
    if (given) onChange({ model: given.model });
  }
  const named = [...new Set([...models, ...(model ? [model] : [])])];
  return (
    <Menu
      label={`Model: ${short(model ?? models[0])}`}
      class="model"
      groups={[
        [
          { label: "Default", detail: models[0], checked: !model, run: () => onChange({ model: null }) },
          ...named.map((ref) => ({ label: ref, checked: ref === model, run: () => onChange({ model: ref }) })),
        ],
        [{ label: "Another model…", run: other }],
      ]}
    >
      <span class="clip">{short(model ?? models[0])}</span> <ChevronDown />
    </Menu>
  );
}

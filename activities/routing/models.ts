import type { Config, ModelConfig, ProviderConfig } from "../../schema/config.ts";
import { answeringModel, mixtureModels, mixtureRefs } from "./mixture/find-mixture.ts";

export interface ResolvedModel {
  /** provider/model */
  ref: string;
  name: string;
  provider: ProviderConfig;
  settings: ModelConfig;
}

const own = <T>(record: Record<string, T>, key: string) => (Object.hasOwn(record, key) ? record[key] : undefined);

export const findAgent = (config: Config, name: string) => own(config.agents, name);

/** Every model that the config's routing, agents and mixtures name, after the path that names it. */
export function namedModels(config: Config): [path: string, ref: string][] {
  const { routing, agents } = config;
  const at = (path: string, refs: string | string[] = []): [string, string][] =>
    typeof refs === "string" ? [[path, refs]] : refs.map((ref, index) => [`${path}.${index}`, ref]);
  return [
    ...at("routing.priority", routing.priority),
    ...at("routing.fallbacks", routing.fallbacks),
    ...at("routing.background", routing.background),
    ...at("memory.embeddingModel", config.memory.embeddingModel),
    ...at("permissions.reviewModel", config.permissions.reviewModel),
    ...Object.entries(agents).flatMap(([name, { model, fallbacks }]) => [
      ...at(`agents.${name}.model`, model),
      ...at(`agents.${name}.fallbacks`, fallbacks),
    ]),
    ...Object.entries(config.channels).flatMap(([name, { model, transcriptionModel }]) => [
      ...at(`channels.${name}.model`, model),
      ...at(`channels.${name}.transcriptionModel`, transcriptionModel),
    ]),
    ...mixtureModels(config),
  ];
}

/** A provider that lists no models takes any name. One that does takes those, and the ones that the config uses. */
export function findModel(config: Config, choice: string): ResolvedModel | undefined {
  const ref = answeringModel(config, choice);
  const [providerName = "", ...rest] = ref.split("/");
  const name = rest.join("/");
  const provider = own(config.providers, providerName);
  if (!provider) return undefined;
  const settings = own(provider.models, name);
  const known =
    settings || Object.keys(provider.models).length === 0 || namedModels(config).some(([, named]) => named === ref);
  return known ? { ref, name, provider, settings: settings ?? {} } : undefined;
}

export function describeUnknownModel(config: Config, ref: string): string {
  const choices = Object.entries(config.providers).flatMap(([provider, { models }]) =>
    (Object.keys(models).length > 0 ? Object.keys(models) : ["*"]).map((model) => `${provider}/${model}`),
  );
  return `There is no model "${ref}". The config has ${[...choices, ...mixtureRefs(config)].join(", ")}.`;
}

export interface TurnChoices {
  model: string | null;
  agent: string;
  sessionModel: string | null;
  routedModel?: string | null;
}

/** The message's choice, then the agent's, then the session's, then adaptive routing's or the priority list's. */
export const choiceOf = (config: Config, turn: TurnChoices): string =>
  turn.model ??
  findAgent(config, turn.agent)?.model ??
  turn.sessionModel ??
  turn.routedModel ??
  config.routing.priority[0] ??
  "";

export const chooseModel = (config: Config, turn: TurnChoices): string =>
  answeringModel(config, choiceOf(config, turn));

/** For work that nobody reads as it is written, such as reviews, titles and summaries. */
export const backgroundModel = (config: Config, turn: TurnChoices): string =>
  config.routing.background ?? chooseModel(config, turn);

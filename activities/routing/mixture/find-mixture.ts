import type { Config } from "../../../schema/config.ts";
import { mixtureProvider } from "../../../schema/config/mixtures.ts";

const prefix = `${mixtureProvider}/`;

export function findMixture({ mixtures }: Config, ref: string) {
  const name = ref.slice(prefix.length);
  return ref.startsWith(prefix) && Object.hasOwn(mixtures, name) ? mixtures[name] : undefined;
}

/** The model itself or, for a mixture, the one that answers. */
export const answeringModel = (config: Config, ref: string): string => findMixture(config, ref)?.model ?? ref;

export const mixtureRefs = ({ mixtures }: Config): string[] => Object.keys(mixtures).map((name) => prefix + name);

/** Each model that the mixtures name, with its path in the config. */
export const mixtureModels = ({ mixtures }: Config): [path: string, ref: string][] =>
  Object.entries(mixtures).flatMap(([name, { members, model }]) => [
    ...members.map((member, index): [string, string] => [`mixtures.${name}.members.${index}`, member]),
    [`mixtures.${name}.model`, model],
  ]);

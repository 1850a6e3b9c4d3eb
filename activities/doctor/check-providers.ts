import type { Config } from "../../schema/config.ts";
import { presetOf, type ProviderConfig } from "../../schema/config/providers.ts";
import type { Finding } from "../../schema/doctor.ts";
import { namedModels } from "../routing/models.ts";
import { type Check, failed, messageOf, ok, warning } from "./check.ts";
import { addressOf, listModels } from "./list-models.ts";

const answerMs = 5000;
const tryLive = 'Try it with "perdure doctor --live --model PROVIDER/MODEL".';

/** The provider's models that the config names. */
function modelsOf(config: Config, provider: string): string[] {
  const prefix = `${provider}/`;
  const used = namedModels(config).flatMap(([, ref]) => (ref.startsWith(prefix) ? [ref.slice(prefix.length)] : []));
  return [...new Set([...used, ...Object.keys(config.providers[provider]!.models)])];
}

/** Ollama lists `name:latest` for `name`, and Anthropic a dated version for its alias. */
const undated = (name: string) => name.replace(/(:latest|-latest|-\d{8})$/, "");

function checkModel(provider: string, name: string, listed: string[], settings: ProviderConfig): Finding {
  const subject = `model ${provider}/${name}`;
  if (listed.some((each) => each === name || undated(each) === undated(name))) return ok(subject, "It is listed.");
  if (settings.preset === "llama.cpp") return ok(subject, "The server answers to any name.");
  const likeness = (other: string) => name.split("").filter((char, at) => other[at] === char).length;
  const nearest = listed.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, 5);
  const message = `The provider does not list it. It lists ${nearest.join(", ") || "nothing"}${listed.length > 5 ? ", …" : "."}`;
  return failed(subject, message, settings.protocol === "ollama" ? `Run "ollama pull ${name}".` : "Correct its name.");
}

async function checkProvider(config: Config, name: string, settings: ProviderConfig): Promise<Finding[]> {
  const subject = `provider ${name}`;
  const { variable, baseUrl } = presetOf(settings) ?? {};
  const keyFix = `Set providers.${name}.apiKey${variable ? `, or ${variable}_API_KEY in .env,` : ""} to a valid key.`;
  if (settings.protocol === "demo") {
    const fix = "Put OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY in .env, or name a provider in the config.";
    return [warning(subject, "The offline demo answers, which is a script and no model.", fix)];
  }
  if (settings.subscription) return [warning(subject, "Only a call can show that a subscription works.", tryLive)];
  const hasKey = settings.apiKey || settings.credentials || settings.headers;
  if (variable && !hasKey && settings.baseUrl === baseUrl) return [failed(subject, "It has no key.", keyFix)];

  const address = addressOf(settings);
  const urlFix = `Check providers.${name}.baseUrl, which is what the vendor's SDK takes, and that the server is up.`;
  const listing = await listModels(settings, AbortSignal.timeout(answerMs)).catch(messageOf);
  if (typeof listing === "string") return [failed(subject, `${address} does not answer: ${listing}`, urlFix)];
  switch (listing.kind) {
    case "refused":
      return [failed(subject, `${address} refuses the key (status ${listing.status}).`, keyFix)];
    case "unexpected":
      return [
        warning(subject, `${address} gives no list of models (status ${listing.status}).`, `${urlFix} ${tryLive}`),
      ];
    case "unlisted":
      return [warning(subject, `${address} answers, but only a call can show that a model works.`, tryLive)];
    default:
      return [
        ok(subject, `${address} answers, and lists its models.`),
        ...modelsOf(config, name).map((model) => checkModel(name, model, listing.names, settings)),
      ];
  }
}

export const checkProviders: Check = async ({ config }) =>
  (await Promise.all(Object.entries(config.providers).map((entry) => checkProvider(config, ...entry)))).flat();

import { once } from "node:events";
import type { Config } from "../../schema/config.ts";
import { type Check, failed, ok, warning } from "../doctor/check.ts";
import { findAgent, findModel } from "../routing/models.ts";
import { explain, openChannel } from "./create-adapter.ts";

/** What is wrong with the channels' references to the rest of the config. */
export const channelFaults = (config: Config): string[] =>
  Object.entries(config.channels).flatMap(([name, { agent = "main", transcriptionModel }]) => {
    const protocol = transcriptionModel && findModel(config, transcriptionModel)?.provider.protocol;
    return [
      ...(findAgent(config, agent) ? [] : [`channels.${name}.agent: There is no agent "${agent}".`]),
      ...(protocol && !protocol.startsWith("openai")
        ? [`channels.${name}.transcriptionModel: Its provider must speak one of OpenAI's protocols.`]
        : []),
    ];
  });

export const checkChannels: Check = ({ config }) =>
  Promise.all(
    Object.keys(config.channels).map(async (name) => {
      const subject = `Channel ${name}`;
      const { adapter, settings } = (await openChannel(config, name))!;
      // Short of the doctor's own limit, so that one silent platform does not hide the findings for the others.
      const late = once(AbortSignal.timeout(9000), "abort").then(() => Promise.reject(new Error("It did not answer.")));
      try {
        const signedIn = `It signs in to ${settings.platform} as ${await Promise.race([adapter.identify(), late])}.`;
        if (![...settings.allow, ...settings.allowGroups].includes("*")) return ok(subject, signedIn);
        return warning(subject, `${signedIn} Anyone can use it.`, `Set budgets, or drop "*" from channels.${name}.`);
      } catch (error) {
        return failed(subject, explain(error), `Check the credentials and address in channels.${name}.`);
      }
    }),
  );

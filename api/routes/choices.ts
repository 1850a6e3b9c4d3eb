import { z } from "zod";
import { mixtureRefs } from "../../activities/routing/mixture/find-mixture.ts";
import { namedModels } from "../../activities/routing/models.ts";
import { route } from "../route.ts";

export const choiceRoutes = [
  route({
    method: "get",
    path: "/v1/choices",
    summary: "List the agents and models that a session can choose",
    returns: z.object({
      agents: z.array(z.object({ name: z.string(), description: z.string().nullable(), model: z.string().nullable() })),
      models: z.array(z.string()).describe("Those that the config names, the default first."),
      hasProvider: z.boolean().describe("False while only the offline demo answers."),
    }),
    async handle({ config: { current } }) {
      const providers = Object.entries(current.providers);
      const listed = providers.flatMap(([name, { models }]) => Object.keys(models).map((model) => `${name}/${model}`));
      return {
        agents: Object.entries(current.agents).map(([name, { description = null, model = null }]) => ({
          name,
          description,
          model,
        })),
        models: [...new Set([...namedModels(current).map(([, ref]) => ref), ...listed, ...mixtureRefs(current)])],
        hasProvider: providers.some(([, { protocol }]) => protocol !== "demo"),
      };
    },
  }),
];

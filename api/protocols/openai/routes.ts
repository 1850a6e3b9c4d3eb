import { z } from "zod";
import { route } from "../../route.ts";
import { accept, deliver } from "./answer.ts";
import { ChatCompletion } from "./chat-completion.ts";
import { chatBody, chatRequest } from "./chat-request.ts";
import { refuse } from "./errors.ts";
import { requireAgent } from "./fields.ts";
import { responsesRoutes } from "./responses-routes.ts";
import { taskModel } from "./side-task.ts";

const model = z.object({ id: z.string(), object: z.literal("model"), created: z.int(), owned_by: z.string() });
const asModel = (id: string) => ({ id, object: "model", created: 0, owned_by: "perdure" });

export const openAiRoutes = [
  route({
    method: "get",
    path: "/v1/models",
    summary: "List the agents, as OpenAI lists models",
    returns: z.object({ object: z.literal("list"), data: z.array(model) }),
    refuse,
    handle: async ({ config }) => ({ object: "list", data: Object.keys(config.current.agents).map(asModel) }),
  }),
  route({
    method: "get",
    path: "/v1/models/{name}",
    summary: "Read an agent, as OpenAI gives a model",
    params: z.object({ name: z.string() }),
    returns: model,
    refuse,
    async handle(call) {
      if (call.params.name !== taskModel) requireAgent(call, call.params.name);
      return asModel(call.params.name);
    },
  }),
  route({
    method: "post",
    path: "/v1/chat/completions",
    summary: "Run a turn through OpenAI's Chat Completions",
    body: chatBody,
    refuse,
    handle: (call) => accept(call, chatRequest(call)),
    respond: (reply, call) => deliver(call, chatRequest(call), reply, (head) => new ChatCompletion(head, call.body)),
  }),
  ...responsesRoutes,
];

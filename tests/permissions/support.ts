import { toolOutputs } from "../support/mock/server.ts";
import { eventually } from "../support/wait.ts";

/** Starts a turn whose model makes these calls, one step for each, and then says "Done". */
export async function startTurn(perdure, steps, { tools, ...fields } = {}) {
  const session = await perdure.session([...steps, "Done"], fields);
  const api = fields.as ?? perdure.api;
  const { turnId } = await session.send("Go", { tools });
  const approvals = async (query = "") => (await api.get(`/v1/approvals?turnId=${turnId}${query}`)).items;
  const turn = {
    session,
    turnId,
    approvals,
    pending: () => eventually(async () => (await approvals("&status=pending"))[0], "an open approval"),
    answer: async (body, as = api) => as.request("POST", `/v1/approvals/${(await turn.pending()).id}`, body),
    /** What the model was told of its calls, once the turn has ended. */
    outputs: async () => (await api.ended(turnId), toolOutputs(session.requests.at(-1))),
    audit: async () =>
      (await api.get(`/v1/audit?turnId=${turnId}`)).items.map(({ decision, source }) => `${decision} by ${source}`),
  };
  return turn;
}

export const toolNames = ({ body }) => body.tools.map((tool) => tool.function.name);

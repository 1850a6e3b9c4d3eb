import { refuses } from "../support/mock/server.ts";

export const isSummaryRequest = ({ system }) => system?.startsWith("You write the summary");
export const sentText = ({ body }) => JSON.stringify(body);

/** Refuses what is over its window, at four characters of the request to a token. */
export const withWindow = (tokens, reply) => (request, number) =>
  sentText(request).length / 4 > tokens
    ? refuses(400, `prompt is too long: many tokens > ${tokens} maximum`)
    : reply(request, number);

/** A provider of the mock's whose models have these settings. */
export const providerOf = (mock, models) => ({
  protocol: "openai-chat",
  baseUrl: `${mock.url}/v1`,
  apiKey: "dummy",
  models,
});

const topics = "weather trains recipes gardens taxes football music painting sailing chess".split(" ");
export const smallTalk = (number, sentences = 6) =>
  `Message ${number} concerns ${topics[number % 10]}. ${"It goes on for a little while longer. ".repeat(sentences)}`;

export const logOf = async ({ api }, turn) => (await api.get(`/v1/admin/model-requests?turnId=${turn.id}`)).items;
export const promptOf = ({ api }, request) => api.get(`/v1/admin/model-requests/${request.id}/prompt`);
export const wordsOf = ({ messages }) =>
  messages.map(({ parts }) => parts.map(({ text, output }) => text ?? output).join("\n\n"));

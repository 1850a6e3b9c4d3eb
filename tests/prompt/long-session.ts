import { isSummaryRequest, providerOf, smallTalk, withWindow } from "./support.ts";

export const longSessionConfig = (mock) => ({
  providers: { own: providerOf(mock, { long: { contextWindow: 16_000 } }) },
});

/** A session of the default agent on a model of 16,000 tokens, whose summaries keep no fact. */
export async function longSession({ api, mock }) {
  const reply = (request) => (isSummaryRequest(request) ? "## Goal\nSmall talk." : "That is good to know.");
  const { requests } = mock.script(withWindow(16_000, reply), "long");
  const open = async () => api.session((await api.post("/v1/sessions", { model: "own/long" })).id);
  return { requests, open, say: (session, number) => session.ask(smallTalk(number)) };
}

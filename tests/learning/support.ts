import { toolOutputs } from "../support/mock/server.ts";
import { startPerdure } from "../support/perdure.ts";
import { eventually } from "../support/wait.ts";

const config = {
  routing: { priority: ["chat/default"], fallbacks: [], background: "chat/background" },
  agents: { amnesiac: { learning: false }, small: { contextMode: "light" }, stranger: { recall: false } },
  learning: { pause: "200ms" },
};

export const fact = (text, quote, more) => ({ text, quote, ...more });
export const states = (items) => items.map(({ text, status, reason }) => [text, status, reason]);

/** Starts Perdure with upkeep on, and a background model that says what `answers` holds. */
export async function startLearning() {
  const perdure = await startPerdure({ config });
  const { api, mock } = perdure;

  /** By a word that is in the request: what the background model answers for upkeep, and as the curator. */
  const answers = { upkeep: new Map(), curator: new Map() };
  const background = mock.script(async ({ messages }) => {
    const { text } = messages[0];
    const data = JSON.parse(text);
    const [given, plain] = data.items ? [answers.curator, { reject: [] }] : [answers.upkeep, { summary: "Talk." }];
    const [, answer = {}] =
      [...given].findLast(([word]) => JSON.stringify(data.items ?? data.messages).includes(word)) ?? [];
    const value = typeof answer === "function" ? await answer(data) : answer;
    return typeof value === "string" || Array.isArray(value)
      ? value
      : `Here it is:\n\`\`\`json\n${JSON.stringify({ ...plain, ...value })}\n\`\`\``;
  }, "background");
  const shown = (word) =>
    background.requests.map(({ messages }) => messages[0].text).filter((text) => text.includes(word));

  function user(userId) {
    const as = api.with({ "x-perdure-user": userId });
    const settled = (id) => eventually(async () => (await as.get(`/v1/sessions/${id}/summary`)).upToDate);
    return {
      ...as,
      settled,
      items: async (query = "") => (await as.get(`/v1/learnings?${query}`)).items.toReversed(),
      open: (replies = () => "Noted.", fields = {}) => perdure.session(replies, { as, ...fields }),
      /** Says something, and waits until upkeep has dealt with the model's answer about it. */
      async tell(text, answer, fields) {
        answers.upkeep.set(text, answer);
        const session = await perdure.session(() => "Noted.", { as, ...fields });
        await session.ask(text);
        await settled(session.id);
        return session;
      },
      /** What the tools give in a new session, which upkeep leaves alone. */
      async use(calls, text = "Go") {
        const session = await perdure.session([calls, "Done"], { as, agent: "small", permissionMode: "trust" });
        await session.ask(text);
        return toolOutputs(session.requests[1]);
      },
      async promptFor(text) {
        const session = await perdure.session(["Done"], { as, agent: "amnesiac" });
        const turn = await session.ask(text);
        return { turn, text: JSON.stringify(session.requests[0].messages) };
      },
    };
  }

  return { perdure, answers, shown, user };
}

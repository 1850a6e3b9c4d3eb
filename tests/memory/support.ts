import { call } from "../support/mock/server.ts";

export const textsOf = ({ items }) => items.map(({ text }) => text);

/** Shorthands for one user. */
export function userOf(perdure, name) {
  const api = perdure.api.with({ "x-perdure-user": name });
  const find =
    (path) =>
    (q, more = "") =>
      api.get(`${path}?q=${encodeURIComponent(q)}${more}`);
  return {
    ...api,
    name,
    remember: async (...items) =>
      (await api.post("/v1/memories", { items: items.map((item) => (item.text ? item : { text: item })) })).items,
    search: async (...args) => textsOf(await find("/v1/memories/search")(...args)),
    context: find("/v1/context/search"),
    history: find("/v1/history/search"),
    /** Has a model make one call, in a new session or the given one, and gives its output. */
    async use(tool, input, { sessionId, said = "Go", ...fields } = {}) {
      const model = `chat/${perdure.mock.script([call(tool, input), "Done"]).name}`;
      const id = sessionId ?? (await api.post("/v1/sessions", fields)).id;
      const turn = await api.session(id).ask(said, { model });
      return (await api.get(`/v1/turns/${turn.id}/tool-calls`)).items[0].output;
    },
  };
}

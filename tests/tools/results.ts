import assert from "node:assert/strict";

/** The status and output of each of a turn's calls. */
export const turnResults = async ({ api }, turnId) =>
  (await api.get(`/v1/turns/${turnId}/tool-calls`)).items.map(({ status, output }) => `${status}: ${output}`);

/** Has the model make these calls, one step for each, and insists that the turn goes on to its end. */
export async function runSteps(perdure, steps, { message = "Go", ...fields } = {}) {
  const turn = await (await perdure.session([...steps, "Done"], fields)).ask(message);
  assert.deepEqual([turn.status, turn.text], ["completed", "Done"]);
  return turnResults(perdure, turn.id);
}

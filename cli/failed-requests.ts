import { patientApi } from "./connect.ts";

/** What each model last said at the step on which a turn failed, and what to do. Only the admin key is told. */
export async function failedRequests(turnId: string): Promise<string[]> {
  const requests = await Array.fromAsync(patientApi().list("/v1/model-requests", { query: { turnId } }));
  const lastStep = requests.filter(({ step }) => step === requests.at(-1)!.step);
  return [...new Map(lastStep.map((each) => [each.model, each])).values()]
    .filter(({ error }) => error)
    .map(({ model, reason, error, hint }) => `${model} (${reason}): ${error}\n  ${hint}`);
}

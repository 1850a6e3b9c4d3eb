import { adminKeyFile, apiUrlFile, readHomeFile, readSettings, SetupError } from "../infra/settings.ts";

/** No server answered, or it could not serve the request for now. */
export class Unreachable extends SetupError {}

/** Calls the API that the environment or the data folder names. Throws unless the answer is a success. */
export async function request(method: string, path: string, body?: object, headers: object = {}): Promise<Response> {
  const { home, host, port } = readSettings();
  const { PERDURE_URL, PERDURE_PORT, PERDURE_API_KEY } = process.env;
  const url = PERDURE_URL || (!PERDURE_PORT && readHomeFile(home, apiUrlFile)) || `http://${host}:${port}`;
  const key = PERDURE_API_KEY || readHomeFile(home, adminKeyFile)?.trim();
  const response = await fetch(url.replace(/\/$/, "") + path, {
    method,
    headers: { ...(key && { authorization: `Bearer ${key}` }), "content-type": "application/json", ...headers },
    body: body instanceof Uint8Array ? (body as Uint8Array<ArrayBuffer>) : body && JSON.stringify(body),
  }).catch(() => {
    throw new Unreachable(`Perdure does not answer at ${url}. Start it with "npm start" or "perdure start".`);
  });
  if (response.ok) return response;
  const answer = (await response.json().catch(() => undefined)) as { error?: { message: string } } | undefined;
  const message = answer?.error?.message ?? `${url} answered with the status ${response.status}.`;
  throw response.status >= 502 ? new Unreachable(message) : new SetupError(message);
}

export const requestJson = async <Answer>(method: string, path: string, body?: object): Promise<Answer> =>
  (await (await request(method, path, body)).json()) as Answer;

/** Every item of a list, page after page. */
export async function* listAll<Item>(path: string): AsyncGenerator<Item> {
  for (let cursor: string | null = "0"; cursor;) {
    const query = `${path.includes("?") ? "&" : "?"}limit=1000${cursor === "0" ? "" : `&cursor=${cursor}`}`;
    const page: { items: Item[]; nextCursor: string | null } = await requestJson("GET", path + query);
    yield* page.items;
    cursor = page.nextCursor;
  }
}

import { type Client, createClient, PerdureError } from "../api/client/index.ts";
import { adminKeyFile, apiUrlFile, readHomeFile, readSettings } from "../infra/settings.ts";
import { globalOptions } from "./output.ts";

/** A client of the API that the environment or the data folder names. Without a server, it fails at once. */
export function api({ retryForMs = 0 } = {}): Client {
  const { home, host, port } = readSettings();
  const { PERDURE_URL, PERDURE_PORT, PERDURE_API_KEY } = process.env;
  const url = PERDURE_URL || (!PERDURE_PORT && readHomeFile(home, apiUrlFile)) || `http://${host}:${port}`;
  const key = PERDURE_API_KEY || (readHomeFile(home, adminKeyFile)?.trim() ?? "");
  return createClient({ url, key, user: globalOptions.user, retryForMs });
}

/** For requests in the middle of a turn, which should ride out a restart. */
export const patientApi = (): Client => api({ retryForMs: 30_000 });

/** What a read gives, or nothing if it is a 404. */
export const unlessMissing = <T>(read: Promise<T>): Promise<T | undefined> =>
  read.catch((error: unknown) => {
    if (!(error instanceof PerdureError && error.status === 404)) throw error;
    return undefined;
  });

export const byId = (id: string) => ({ params: { id } });

/** An option's text where the API's type is narrower. The server checks it, and names the field. */
export type Unchecked = never;

import { signal } from "@preact/signals";
import { createClient, PerdureError } from "../../client/index.ts";
import { stored } from "./stored.ts";

/** Empty while nobody is signed in. */
export const token = stored<string>("token", "");

/** False from a request that got no answer until one that does. */
export const connected = signal(true);

export const isOutage = (error: Error): boolean =>
  error instanceof TypeError || (error instanceof PerdureError && ["unreachable", "unavailable"].includes(error.code));

async function watchedFetch(...[url, init]: Parameters<typeof fetch>): Promise<Response> {
  const used = token.peek();
  const headers = new Headers(init?.headers);
  headers.set("authorization", `Bearer ${used}`);
  const response = await fetch(url, { ...init, headers }).catch((error: unknown) => {
    if (!init?.signal?.aborted) connected.value = false;
    throw error;
  });
  connected.value = response.status < 502;
  if (response.status === 401 && token.peek() === used) token.value = "";
  return response;
}

export const api = createClient({ url: "", key: "", retryForMs: 10_000, resumeForMs: Infinity, fetch: watchedFetch });

/** A key is traded for a sign-in at once, so that the browser never keeps it. */
export async function signIn(proof: { code: string } | { key: string }): Promise<void> {
  const as = (key: string) => createClient({ url: "", key, retryForMs: 3000 });
  const { code } = "code" in proof ? proof : await as(proof.key).post("/v1/sign-ins");
  token.value = (await as(code).post("/v1/sign-ins/redeem")).token;
}

export async function signOut(): Promise<void> {
  await api.delete("/v1/sign-ins/current");
  sessionStorage.clear();
  token.value = "";
}

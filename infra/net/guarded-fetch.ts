// For every request whose URL comes from a user or a model.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { Agent, fetch, type RequestInit, type Response } from "undici";
import { isPublicAddress } from "./addresses.ts";
import { namesHost } from "./hosts.ts";

export interface Guard {
  /** The hosts that may be reached although their address is not public. */
  privateHosts: readonly string[];
  resolve?: (hostname: string) => Promise<LookupAddress[]>;
}

/** The guard refused, and no connection was attempted. */
export class AddressRefused extends Error {}

const maxRedirects = 10;
const redirectStatuses = new Set([301, 302, 303, 307, 308]);

export async function checkedAddresses(url: URL, guard: Guard): Promise<LookupAddress[]> {
  if (!["http:", "https:"].includes(url.protocol)) throw new AddressRefused("Only http and https URLs can be used.");
  if (url.username || url.password) throw new AddressRefused("A URL must not hold a user name or a password.");
  const { privateHosts, resolve = (hostname) => lookup(hostname, { all: true }) } = guard;
  const name = url.hostname.replace(/^\[|\]$/g, "");
  const addresses = isIP(name) ? [{ address: name, family: isIP(name) }] : await resolve(name);
  if (namesHost(privateHosts, url) || addresses.every(({ address }) => isPublicAddress(address))) return addresses;
  throw new AddressRefused(
    `${url.host} is a loopback, private or link-local address, and the config does not name it in web.privateHosts.`,
  );
}

/**
 * Sends one request, and gives a redirect back as it is. The name is resolved once, and the socket is handed the
 * addresses that were checked, so DNS has no second chance to answer. The caller reads or cancels the body.
 */
export async function guardedRequest(url: URL, init: RequestInit, guard: Guard): Promise<Response> {
  const addresses = await checkedAddresses(url, guard);
  const pinned: LookupFunction = (_name, _options, done) => process.nextTick(done, null, addresses);
  // With autoSelectFamily, the socket asks for a list. Without pipelining, it closes after its one response.
  const dispatcher = new Agent({ connect: { lookup: pinned, autoSelectFamily: true }, pipelining: 0, allowH2: false });
  return fetch(url, { ...init, dispatcher, redirect: "manual" });
}

/** Gets a URL and follows its redirects, each through the guard. `beforeRedirect` may throw to stop at one. */
export async function guardedGet(
  url: URL,
  init: Pick<RequestInit, "headers" | "signal">,
  guard: Guard,
  beforeRedirect?: (next: URL) => void,
): Promise<Response> {
  for (let redirects = 0; redirects <= maxRedirects; redirects++) {
    const response = await guardedRequest(url, init, guard);
    const location = response.headers.get("location");
    if (!redirectStatuses.has(response.status) || location === null) return response;
    await response.body?.cancel();
    url = new URL(location, url);
    beforeRedirect?.(url);
  }
  throw new Error(`It redirects more than ${maxRedirects} times.`);
}

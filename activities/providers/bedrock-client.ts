import { Readable } from "node:stream";
import { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import type { ProviderConfig } from "../../schema/config.ts";
import { ModelError } from "./failure.ts";
import type { Transport } from "./provider.ts";

interface SignedRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** The SDK's own handlers cannot be given a fetch. */
const sendingThrough = ({ fetch }: Transport) => ({
  async handle({ protocol, hostname, port, path, method, headers, body }: SignedRequest) {
    const response = await fetch(`${protocol}//${hostname}${port ? `:${port}` : ""}${path}`, { method, headers, body });
    const stream = response.body ? Readable.fromWeb(response.body) : Readable.from([]);
    return { response: { statusCode: response.status, headers: Object.fromEntries(response.headers), body: stream } };
  },
});

/** The default chain keeps what it found here from call to call. */
const found = new WeakMap<ProviderConfig, BedrockRuntimeClient["config"]["credentials"]>();

export function bedrockClient(settings: ProviderConfig, transport: Transport): BedrockRuntimeClient {
  const { baseUrl, apiKey, credentials } = settings;
  // The SDK's own search ends at a cloud metadata service, so it has to be asked for.
  if (!apiKey && !credentials) throw new ModelError("auth", "The provider has neither an apiKey nor credentials.");
  const region = settings.region ?? /\.([a-z]{2}(?:-[a-z]+)+-\d)\./.exec(baseUrl ?? "")?.[1] ?? "us-east-1";
  if (credentials === "default" && !found.has(settings)) {
    found.set(settings, new BedrockRuntimeClient({ region, defaultsMode: "standard" }).config.credentials);
  }
  return new BedrockRuntimeClient({
    region,
    endpoint: baseUrl,
    // Left open, each of these is looked up in the environment and in profile files.
    ignoreConfiguredEndpointUrls: true,
    defaultsMode: "standard",
    retryMode: "standard",
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    maxAttempts: 1,
    requestHandler: sendingThrough(transport),
    ...(credentials
      ? {
          authSchemePreference: ["sigv4"],
          credentials: credentials === "default" ? found.get(settings) : { ...credentials },
        }
      : { authSchemePreference: ["httpBearerAuth"], token: { token: apiKey! } }),
  });
}

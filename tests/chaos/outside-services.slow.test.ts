import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { createConnection } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { createServer } from "node:tls";
import { scratchFolder } from "../support/environment.ts";
import { listen } from "../support/listen.ts";
import { startPerdure } from "../support/perdure.ts";

const folder = scratchFolder();
const certPath = join(folder, "cert.pem");
const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
execFileSync("openssl", `${request} -addext basicConstraints=CA:FALSE -keyout key.pem -out cert.pem`.split(" "), {
  cwd: folder,
  stdio: "pipe",
});
const identity = { key: readFileSync(join(folder, "key.pem")), cert: readFileSync(certPath) };

const portOf = async (server) => (await listen(server.unref())).port;

/** Stands in front of Temporal as Temporal Cloud does: TLS, and a key on every call. */
function temporalGateway(refused) {
  const upstream = connect(`http://${process.env.TEST_TEMPORAL_ADDRESS}`);
  upstream.unref();
  return createSecureServer(identity).on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== "Bearer dummy-temporal-key") return refused.push(headers[":path"]) && stream.close();
    const call = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => {});
    let trailers = {};
    call.on("trailers", (sent) => (trailers = sent));
    call.on("response", (answer) => {
      if (stream.closed) return;
      const trailersOnly = "grpc-status" in answer;
      stream.respond(answer, { waitForTrailers: !trailersOnly, endStream: trailersOnly });
      if (!trailersOnly) call.pipe(stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
    });
    return stream.on("close", () => call.close()).pipe(call);
  });
}

/** Offers HTTP/2 beside HTTP/1.1, as the vendors do. */
const secureProvider = () =>
  createSecureServer({ ...identity, allowHTTP1: true }, ({ httpVersion }, response) => {
    const chunk = { choices: [{ delta: { content: `Over HTTP/${httpVersion}.` }, finish_reason: "stop" }] };
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${JSON.stringify(chunk)}\n\n`);
  });

test("a turn runs on an outside Postgres, Temporal and provider, over TLS and with an API key", async () => {
  const refused = [];
  const baseUrl = `https://localhost:${await portOf(secureProvider())}/v1`;
  const providers = { secure: { protocol: "openai-chat", baseUrl, apiKey: "dummy" } };
  const postgresPort = Number(new URL(process.env.TEST_DATABASE_URL).port);
  const postgresGateway = createServer({ ...identity, ALPNProtocols: ["postgresql"] }, (socket) => {
    const upstream = createConnection(postgresPort, "127.0.0.1");
    pipeline(socket, upstream, socket, () => {});
  });
  await using perdure = await startPerdure({ worker: false, config: { providers } });
  await perdure.main.kill();
  const database = new URL(perdure.services.databaseUrl);
  database.host = `localhost:${await portOf(postgresGateway)}`;
  const env = {
    PERDURE_DATABASE_URL: `${database.href}?sslmode=verify-full&sslnegotiation=direct`,
    NODE_EXTRA_CA_CERTS: certPath,
    TEMPORAL_ADDRESS: `127.0.0.1:${await portOf(temporalGateway(refused))}`,
    TEMPORAL_API_KEY: "dummy-temporal-key",
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: certPath,
    TEMPORAL_TLS_SERVER_NAME: "localhost",
  };
  await Promise.all([perdure.cli(["api"], env).ready(), perdure.cli(["worker"], env).ready()]);

  const session = await perdure.session([], { provider: "secure" });
  assert.equal((await session.ask("How?")).text, "Over HTTP/1.1.");
  assert.deepEqual(refused, []);
  assert.doesNotMatch(perdure.logs(), /did not answer/);
});

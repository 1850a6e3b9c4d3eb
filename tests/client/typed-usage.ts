// Compiled by types.slow.test.ts, and never run.
import type { Client } from "perdure/client";

declare const client: Client;

(await client.post("/v1/sessions")).createdAt satisfies string;
await client.get("/v1/sessions/{id}/turns", { params: { id: "x" }, query: { limit: 3, status: "queued" } });
for await (const key of client.list("/v1/keys")) key.revokedAt satisfies string | null;
for await (const event of await client.chat({ content: "Hi" })) {
  if (event.type === "text.delta") event.text satisfies string;
}

(await client.get("/v1/automations/{id}", { params: { id: "x" } })).prompt satisfies string;

// @ts-expect-error There is no such route.
await client.get("/v1/nothing");
// @ts-expect-error The path needs an id.
await client.get("/v1/sessions/{id}");
// @ts-expect-error The body needs a userId.
await client.post("/v1/keys", { body: {} });
// @ts-expect-error There is no such mode.
await client.send("x", "Hi", { mode: "shout" });

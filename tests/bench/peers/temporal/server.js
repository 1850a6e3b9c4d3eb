// The peer behind HTTP: @temporalio/ai-sdk, with its worker and client in one process, as Perdure has them.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { AiSdkPlugin } from "@temporalio/ai-sdk";
import { Client, Connection } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { WorkflowStreamClient } from "@temporalio/workflow-streams/client";

const [address, baseURL] = process.argv.slice(2);
const taskQueue = "peer";
Runtime.install({ logger: new DefaultLogger("ERROR"), telemetryOptions: { logging: { filter: { core: "ERROR" } } } });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  workflowsPath: fileURLToPath(new URL("./workflows.js", import.meta.url)),
  activities: { lookup: async ({ n }) => `result ${n}` },
  plugins: [new AiSdkPlugin({ modelProvider: createOpenAICompatible({ name: "mock", baseURL, apiKey: "dummy" }) })],
});
const client = new Client({ connection: await Connection.connect({ address }) });

async function serve(request, response) {
  const options = { taskQueue, workflowId: randomUUID(), args: [await json(request)] };
  if (request.url === "/answer") return response.end(await client.workflow.execute("answer", options));
  await client.workflow.start("stream", options);
  for await (const { data } of WorkflowStreamClient.create(client, options.workflowId).subscribe("text")) {
    const part = JSON.parse(Buffer.from(data.data).toString());
    if (part.type === "text-delta") response.write(part.delta);
    if (part.type === "finish") break;
  }
  return response.end();
}

const server = createServer((request, response) => serve(request, response).catch(() => response.destroy()));
server.keepAliveTimeout = 120_000;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
await worker.run();

// LangGraph behind HTTP, with its Postgres checkpointer and default durability. The agent runs in this process.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { z } from "zod";

const [databaseUrl, baseURL] = process.argv.slice(2);
const checkpointer = PostgresSaver.fromConnString(databaseUrl, { schema: "langgraph" });
await checkpointer.setup();

const schema = z.object({ n: z.number() });
const tools = [tool(({ n }) => `result ${n}`, { name: "lookup", description: "Looks up.", schema })];
const agentOn = (model) =>
  createAgent({ model: new ChatOpenAI({ model, apiKey: "dummy", configuration: { baseURL } }), tools, checkpointer });
const agents = {};

async function serve(request, response) {
  const { model, content } = await json(request);
  const { messages } = await (agents[model] ??= agentOn(model)).invoke(
    { messages: [{ role: "user", content }] },
    { configurable: { thread_id: randomUUID() }, recursionLimit: 100 },
  );
  response.end(messages.at(-1).text);
}

const server = createServer((request, response) => serve(request, response).catch((error) => response.end(`${error}`)));
server.keepAliveTimeout = 120_000;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));

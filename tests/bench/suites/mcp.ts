import { testServer, untilStatus } from "../../mcp/support.ts";
import { startPerdure } from "../../support/perdure.ts";
import { report } from "../measure.ts";

export async function run() {
  const config = { mcpServers: { archive: testServer({}, 291) } };
  await using perdure = await startPerdure({ embedded: true, config });
  const { tools } = await untilStatus(perdure, "archive", "connected");
  const session = await perdure.session(["Hello"]);
  await session.ask("Hello");
  const [request] = session.requests;
  report(`First request with ${tools.length} MCP tools`, Buffer.byteLength(JSON.stringify(request.body)) / 1000, "KB", {
    atMost: 14,
    detail: { "tools in view": request.tools.length },
  });
}

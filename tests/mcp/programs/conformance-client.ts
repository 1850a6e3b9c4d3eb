// What the conformance suite runs: Perdure's client, pointed at the suite's server, calling each tool once.
import { callTool } from "../../../activities/mcp/call-tool.ts";
import { McpLink } from "../../../activities/mcp/link.ts";
import { mcpServers } from "../../../schema/config/mcp.ts";

const url = process.argv.at(-1);
const { client_id: clientId, client_secret: clientSecret } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");

/** An operator knows the issuer beforehand. The suite starts it on a port of chance. */
async function findIssuer() {
  const metadata = new URL(`/.well-known/oauth-protected-resource${new URL(url).pathname}`, url);
  return (await (await fetch(metadata)).json()).authorization_servers[0];
}

const oauth = clientId && { clientId, clientSecret, issuer: await findIssuer() };
let report;
const link = new McpLink(mcpServers.parse({ suite: { url, oauth } }).suite, { tools: [] }, (next) => (report = next));
if (!(await link.connection())) throw new Error(report.error);
for (const definition of report.listing.tools) {
  const signal = AbortSignal.timeout(20_000);
  const result = await callTool({ server: "suite", link, definition, input: { a: 2, b: 3 }, signal });
  if (result.status !== "ok") throw new Error(result.output);
}
await link.stop();

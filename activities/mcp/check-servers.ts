import { type Check, failed, ok } from "../doctor/check.ts";
import { describeTools } from "./describe-tools.ts";

/** Makes a connection of its own to each server, which for stdio starts one more copy. */
export const checkMcpServers: Check = ({ config, signal }) =>
  Promise.all(
    Object.entries(config.mcpServers).map(async ([name, settings]) => {
      const { McpConnection } = await import("./connection.ts");
      const subject = `MCP server ${name}`;
      // Short of the doctor's own limit, so that one silent server does not hide the findings for the others.
      const connection = new McpConnection({ ...settings, connectTimeout: Math.min(settings.connectTimeout, 9000) });
      try {
        await connection.open(signal);
        const tools = describeTools(name, settings, await connection.list());
        return ok(subject, `It offers ${tools.length} tools over ${settings.type}.`);
      } catch (error) {
        const fields = settings.type === "stdio" ? "command, args, cwd and env" : "url, type and credentials";
        return failed(subject, connection.explain(error), `Check the ${fields} of mcpServers.${name}.`);
      } finally {
        await connection.close();
      }
    }),
  );

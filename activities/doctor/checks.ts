import { checkChannels } from "../channels/check.ts";
import { checkSandbox } from "../sandbox/check-sandbox.ts";
import { checkMcpServers } from "../mcp/check-servers.ts";
import { checkVectors } from "../memory/check-vectors.ts";
import { checkEngines } from "../runtimes/check-engines.ts";
import { checkSkills } from "../skills/check-skills.ts";
import { checkProviders } from "./check-providers.ts";
import type { Check } from "./check.ts";

/** The checks that need a good config. They run side by side, and are reported in this order. */
export const checks: Record<string, Check> = {
  providers: checkProviders,
  engines: checkEngines,
  sandbox: checkSandbox,
  mcp: checkMcpServers,
  skills: checkSkills,
  channels: checkChannels,
  pgvector: checkVectors,
};

import { automationTools } from "../../automations/tools.ts";
import { switchToCoding } from "../../channels/tools.ts";
import { delegationTools } from "../../delegation/tools.ts";
import { mediaTools } from "../../media/tools.ts";
import { memoryTools } from "../../memory/tools.ts";
import { codingTools } from "../coding/index.ts";
import { askUser } from "../../permissions/waiting-tools.ts";
import { skillCopyTool, skillTool } from "../../skills/tools.ts";
import { knowledgeTools } from "../../knowledge/tools.ts";
import { learningTools } from "../../learning/tools.ts";
import { widgetTools } from "../../widgets/tools.ts";
import { wikiTools } from "../../wiki/tools.ts";
import type { Tool } from "../tool.ts";
import { currentTime } from "./current-time.ts";
import { readOutput } from "./read-output.ts";
import { webFetch } from "./web-fetch.ts";
import { webSearch } from "./web-search.ts";

/** Always in view, so keep these few and short. Wrap the others in `inFamily` (../catalog/family.ts). */
export const builtInTools: Tool[] = [
  ...codingTools,
  ...automationTools,
  ...learningTools,
  ...knowledgeTools,
  ...wikiTools,
  ...mediaTools,
  ...widgetTools,
  askUser,
  currentTime,
  readOutput,
  webFetch,
  webSearch,
  skillTool,
  skillCopyTool,
  ...memoryTools,
  ...delegationTools,
  switchToCoding,
];

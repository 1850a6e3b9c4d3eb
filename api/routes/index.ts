import { agUiRoutes } from "../protocols/ag-ui/routes.ts";
import { aiSdkRoutes } from "../protocols/ai-sdk/routes.ts";
import { openAiRoutes } from "../protocols/openai/routes.ts";
import type { Route } from "../route.ts";
import { adminRoutes } from "./admin.ts";
import { agentProtocolRoutes } from "./agent-protocols.ts";
import { approvalRoutes } from "./approvals.ts";
import { auditRoutes } from "./audit.ts";
import { automationHookRoutes } from "./automation-hooks.ts";
import { automationRoutes } from "./automations.ts";
import { batchRoutes } from "./batches.ts";
import { blobRoutes } from "./blobs.ts";
import { channelRoutes } from "./channels.ts";
import { chatRoutes } from "./chat.ts";
import { checkpointRoutes } from "./checkpoints.ts";
import { collectionRoutes } from "./collections.ts";
import { contextRoutes } from "./context.ts";
import { choiceRoutes } from "./choices.ts";
import { cooldownRoutes } from "./cooldowns.ts";
import { doctorRoutes } from "./doctor.ts";
import { embeddingRoutes } from "./embeddings.ts";
import { deliveryRoutes } from "./deliveries.ts";
import { eventRoutes } from "./events.ts";
import { exportRoutes } from "./export.ts";
import { keyRoutes } from "./keys.ts";
import { knowledgeRoutes } from "./knowledge.ts";
import { learningRoutes } from "./learnings.ts";
import { memoryExportRoutes } from "./memory-export.ts";
import { personaRoutes } from "./persona.ts";
import { wikiRoutes } from "./wiki.ts";
import { mcpRoutes } from "./mcp.ts";
import { mediaRoutes } from "./media.ts";
import { mediaJobRoutes } from "./media-jobs.ts";
import { memoryRoutes } from "./memories.ts";
import { messageRoutes } from "./messages.ts";
import { metricRoutes } from "./metrics.ts";
import { promptRoutes } from "./prompts.ts";
import { routingRoutes } from "./routing.ts";
import { notificationRoutes } from "./notifications.ts";
import { roomRoutes } from "./rooms.ts";
import { sessionRoutes } from "./sessions.ts";
import { signInRoutes } from "./sign-ins.ts";
import { skillRoutes } from "./skills.ts";
import { suspensionRoutes } from "./suspensions.ts";
import { todoRoutes } from "./todos.ts";
import { tokenRoutes } from "./tokens.ts";
import { transcriptRoutes } from "./transcripts.ts";
import { turnSummaryRoutes } from "./turn-summaries.ts";
import { turnRoutes } from "./turns.ts";
import { usageRoutes } from "./usage.ts";
import { userRoutes } from "./users.ts";
import { webhookRoutes } from "./webhooks.ts";
import { widgetRoutes } from "./widgets.ts";
import { workspaceRoutes } from "./workspaces.ts";

export const routes = [
  ...chatRoutes,
  ...sessionRoutes,
  ...checkpointRoutes,
  ...exportRoutes,
  ...messageRoutes,
  ...eventRoutes,
  ...transcriptRoutes,
  ...turnRoutes,
  ...turnSummaryRoutes,
  ...choiceRoutes,
  ...batchRoutes,
  ...roomRoutes,
  ...approvalRoutes,
  ...auditRoutes,
  ...blobRoutes,
  ...mediaRoutes,
  ...mediaJobRoutes,
  ...widgetRoutes,
  ...embeddingRoutes,
  ...openAiRoutes,
  ...aiSdkRoutes,
  ...agUiRoutes,
  ...workspaceRoutes,
  ...todoRoutes,
  ...mcpRoutes,
  ...agentProtocolRoutes,
  ...skillRoutes,
  ...memoryRoutes,
  ...contextRoutes,
  ...collectionRoutes,
  ...learningRoutes,
  ...knowledgeRoutes,
  ...wikiRoutes,
  ...personaRoutes,
  ...memoryExportRoutes,
  ...automationRoutes,
  ...automationHookRoutes,
  ...notificationRoutes,
  ...webhookRoutes,
  ...deliveryRoutes,
  ...channelRoutes,
  ...usageRoutes,
  ...promptRoutes,
  ...cooldownRoutes,
  ...suspensionRoutes,
  ...routingRoutes,
  ...doctorRoutes,
  ...metricRoutes,
  ...keyRoutes,
  ...signInRoutes,
  ...tokenRoutes,
  ...userRoutes,
  ...adminRoutes,
] as const satisfies readonly Route[];

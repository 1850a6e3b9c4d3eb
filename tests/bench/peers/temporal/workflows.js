import { TemporalProvider, temporalProvider } from "@temporalio/ai-sdk/workflow";
import { proxyActivities, sleep } from "@temporalio/workflow";
import { WorkflowStream } from "@temporalio/workflow-streams/workflow";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const { lookup } = proxyActivities({ startToCloseTimeout: "1 minute" });

export async function answer({ model, content }) {
  const { text } = await generateText({
    model: temporalProvider.languageModel(model),
    prompt: content,
    tools: {
      lookup: tool({
        description: "Looks up.",
        inputSchema: z.object({ n: z.number() }),
        execute: (input) => lookup(input),
      }),
    },
    stopWhen: stepCountIs(50),
  });
  return text;
}

export async function stream({ model, content }) {
  const _stream = new WorkflowStream();
  const provider = new TemporalProvider({
    languageModel: { streamingTopic: "text", startToCloseTimeout: "5 minutes" },
  });
  const text = await streamText({ model: provider.languageModel(model), prompt: content }).text;
  // Subscribers read from the workflow, so it must outlive their last poll.
  await sleep("1s");
  return text;
}

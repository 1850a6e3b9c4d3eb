import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { defineAgent } from "eve";

const mock = createOpenAICompatible({ name: "mock", baseURL: process.env.MODEL_URL ?? "", includeUsage: true });

// Its default tools need a Docker engine.
export default defineAgent({ model: mock("asked"), modelContextWindowTokens: 1_000_000, defaultTools: false });

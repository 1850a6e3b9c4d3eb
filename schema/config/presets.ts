import type { Preset } from "./providers.ts";

const chat = (baseUrl: string, variable: string, rest: Partial<Preset> = {}): Preset => ({
  protocol: "openai-chat",
  baseUrl,
  variable,
  pdfs: false,
  ...rest,
});

const local = (baseUrl: string, protocol: Preset["protocol"] = "openai-chat"): Preset => ({
  protocol,
  baseUrl,
  pdfs: false,
  free: true,
});

const openai = {
  protocol: "openai-responses",
  maxTokensField: "max_completion_tokens",
  reasoningField: "none",
  nativeOutput: "always",
  promptCache: true,
} as const;

/** With no provider in the config, those whose keys are in the environment rank in this order. */
export const presets = {
  openai: { ...openai, baseUrl: "https://api.openai.com/v1", variable: "OPENAI", catalog: "openai", model: "gpt-5.5" },
  anthropic: {
    protocol: "anthropic",
    baseUrl: "https://api.anthropic.com",
    variable: "ANTHROPIC",
    catalog: "anthropic",
    model: "claude-sonnet-5-5",
    nativeOutput: "always",
  },
  gemini: {
    protocol: "gemini",
    baseUrl: "https://generativelanguage.googleapis.com",
    variable: "GEMINI",
    catalog: "google",
    model: "gemini-3.8-flash",
  },
  azure: { ...openai, variable: "AZURE_OPENAI", catalog: "azure" },
  vertex: { protocol: "gemini", variable: "VERTEX", catalog: "google", model: "gemini-3.8-flash" },
  bedrock: { protocol: "bedrock", variable: "BEDROCK", catalog: "aws", nativeOutput: "never" },
  xai: chat("https://api.x.ai/v1", "XAI", { catalog: "x-ai", model: "grok-4.7" }),
  deepseek: chat("https://api.deepseek.com", "DEEPSEEK", {
    catalog: "deepseek",
    model: "deepseek-v4-pro",
    images: false,
    reasoningRequired: true,
    nativeOutput: "never",
  }),
  kimi: chat("https://api.moonshot.ai/v1", "MOONSHOT", {
    catalog: "moonshotai",
    model: "kimi-k3",
    reasoningRequired: true,
  }),
  glm: chat("https://api.z.ai/api/paas/v4", "ZAI", {
    catalog: "zai",
    model: "glm-5.3",
    images: false,
    nativeOutput: "never",
  }),
  qwen: chat("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE", {
    model: "qwen-plus",
    nativeOutput: "never",
  }),
  minimax: {
    protocol: "anthropic",
    baseUrl: "https://api.minimax.io/anthropic",
    variable: "MINIMAX",
    catalog: "minimax",
    model: "MiniMax-M3",
    images: false,
    pdfs: false,
    nativeOutput: "never",
  },
  mistral: chat("https://api.mistral.ai/v1", "MISTRAL", {
    catalog: "mistral",
    model: "mistral-large-latest",
    reasoningField: "content",
    mistralHistory: true,
  }),
  groq: chat("https://api.groq.com/openai/v1", "GROQ", {
    catalog: "groq",
    model: "openai/gpt-oss-120b",
    images: false,
    reasoningField: "reasoning",
  }),
  openrouter: chat("https://openrouter.ai/api/v1", "OPENROUTER", {
    catalog: "openrouter",
    model: "openrouter/auto",
    pdfs: true,
    reasoningField: "reasoning",
  }),
  together: chat("https://api.together.xyz/v1", "TOGETHER", {
    catalog: "together",
    model: "openai/gpt-oss-120b",
    reasoningField: "reasoning",
  }),
  fireworks: chat("https://api.fireworks.ai/inference/v1", "FIREWORKS", {
    catalog: "fireworks",
    model: "accounts/fireworks/models/gpt-oss-120b",
  }),
  cerebras: chat("https://api.cerebras.ai/v1", "CEREBRAS", {
    catalog: "cerebras",
    model: "gpt-oss-120b",
    images: false,
    reasoningField: "reasoning",
  }),
  ollama: local("http://127.0.0.1:11434", "ollama"),
  vllm: local("http://127.0.0.1:8000/v1"),
  "llama.cpp": local("http://127.0.0.1:8080/v1"),
  lmstudio: local("http://127.0.0.1:1234/v1"),
} satisfies Record<string, Preset>;

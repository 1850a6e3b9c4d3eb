// What people read when a model holds their turn up. No provider's words, and nothing about the operator's accounts.
import type { FailureReason } from "./failure.ts";

const install = "npm install @anthropic-ai/claude-agent-sdk@0.3 (Claude), npm install @openai/codex@0.177 (Codex)";

const english = {
  retry: "The model has not answered yet. Trying again shortly.",
  quota: "The model has reached its usage limit. The answer will follow as soon as it is available again.",
  unavailable: "The model is not available right now. Please try again later.",
  key: "The model's provider did not accept the configured credentials. An administrator needs to check them.",
  name: "The chosen model was not found. Choose another, or ask an administrator.",
  setUp: "The request could not be answered with the current settings. An administrator can see why.",
  limit: "The model has reached its usage limit. Please try again later.",
  tooLong: "The conversation is too long for the model. Shorten the message or start a new conversation.",
  filtered: "The model's content filter did not allow an answer.",
  format: "The model did not answer in the required format.",
  engine: `The chosen runtime is not installed. An administrator can add it: ${install}`,
  budget: "The usage budget has been spent.",
  suspended: "This account is suspended.",
};
type Status = keyof typeof english;

const languages: Record<string, Record<Status, string>> = {
  de: {
    retry: "Das Modell hat noch nicht geantwortet. Gleich folgt ein neuer Versuch.",
    quota: "Das Modell hat sein Nutzungslimit erreicht. Die Antwort folgt, sobald es wieder verfügbar ist.",
    unavailable: "Das Modell ist gerade nicht verfügbar. Bitte später erneut versuchen.",
    key: "Der Anbieter des Modells hat die hinterlegten Zugangsdaten abgelehnt. Ein Administrator muss sie prüfen.",
    name: "Das gewählte Modell wurde nicht gefunden. Bitte ein anderes wählen oder einen Administrator fragen.",
    setUp:
      "Die Anfrage ließ sich mit den aktuellen Einstellungen nicht beantworten. Ein Administrator sieht den Grund.",
    limit: "Das Modell hat sein Nutzungslimit erreicht. Bitte später erneut versuchen.",
    tooLong: "Die Unterhaltung ist zu lang für das Modell. Bitte die Nachricht kürzen oder eine neue beginnen.",
    filtered: "Der Inhaltsfilter des Modells hat keine Antwort zugelassen.",
    format: "Das Modell hat nicht im verlangten Format geantwortet.",
    engine: `Die gewählte Runtime ist nicht installiert. Ein Administrator kann sie hinzufügen: ${install}`,
    budget: "Das Nutzungsbudget ist aufgebraucht.",
    suspended: "Dieses Konto ist gesperrt.",
  },
  zh: {
    retry: "模型尚未响应，稍后将自动重试。",
    quota: "模型已达到使用上限，恢复后将继续回答。",
    unavailable: "模型暂时不可用，请稍后再试。",
    key: "模型提供方未接受当前配置的凭据，请联系管理员检查。",
    name: "未找到所选模型，请选择其他模型或联系管理员。",
    setUp: "在当前设置下无法处理该请求，管理员可查看原因。",
    limit: "模型已达到使用上限，请稍后再试。",
    tooLong: "对话内容超出了模型的长度限制，请缩短消息或开始新的对话。",
    filtered: "模型的内容过滤器未允许此回答。",
    format: "模型未按要求的格式回答。",
    engine: `所选运行时尚未安装，管理员可通过以下命令安装：${install}`,
    budget: "使用预算已用完。",
    suspended: "此账户已被停用。",
  },
};

const statusOfReason: Record<FailureReason, Status> = {
  auth: "key",
  billing: "setUp",
  rate_limit: "unavailable",
  quota_exhausted: "limit",
  overloaded: "unavailable",
  timeout: "unavailable",
  context_overflow: "tooLong",
  model_not_found: "name",
  content_policy_blocked: "filtered",
  invalid_request: "setUp",
  server_error: "unavailable",
  invalid_output: "format",
  engine_missing: "engine",
  engine_failed: "unavailable",
  runtime_unavailable: "setUp",
  budget_exceeded: "budget",
  user_suspended: "suspended",
  unknown_agent: "setUp",
};

/** In English when the locale's language has no translation. */
export const statusText = (locale: string, status: Status): string =>
  (languages[locale.split("-")[0]!.toLowerCase()] ?? english)[status];

export const failureText = (locale: string, reason: FailureReason): string =>
  statusText(locale, statusOfReason[reason]);

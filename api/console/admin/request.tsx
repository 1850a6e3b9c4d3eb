import { CircleAlert } from "lucide-preact";
import type { AnswerOf, ItemOf } from "../../client/index.ts";
import { useGet } from "../data/queries.ts";
import { Code, Json } from "../text/code.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { About, Nothing, Section } from "../ui/entries.tsx";
import { Fold } from "../ui/fold.tsx";
import { cost, count, dateTime, duration, plural, words } from "../ui/format.ts";
import { Facts } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Badge, Status } from "../ui/status.tsx";

export type LoggedRequest = ItemOf<"/v1/admin/model-requests">;
type Prompt = AnswerOf<"get", "/v1/admin/model-requests/{id}/prompt">;

export const Outcome = ({ running, reason }: LoggedRequest) =>
  reason ? (
    <Badge tone={reason === "interrupted" ? "none" : "bad"}>
      <i class="dot" /> {words(reason)}
    </Badge>
  ) : (
    <Status of={running ? "running" : "ok"} />
  );

function sentText(part: Prompt["messages"][number]["parts"][number]): string {
  if (part.type === "tool_call") return `${part.name}(${JSON.stringify(part.input, null, 2)})`;
  if (part.type === "tool_result") return part.output;
  return part.type === "file" ? `[${part.name ?? part.mediaType}]` : part.text;
}

const Sent = ({ layers, system, tools, messages }: Prompt) => (
  <>
    <About
      parts={Object.entries(layers).map(([name, tokens]) => tokens > 0 && `${words(name)} ≈ ${count(tokens)} tokens`)}
    />
    <div>
      <Fold summary="System prompt">
        <Code compact title="system" text={system} />
      </Fold>
      <Fold summary={plural(tools.length, "tool")}>
        <Json title="tools" value={tools} />
      </Fold>
      <Fold open={messages.length <= 20} summary={plural(messages.length, "message")}>
        {messages.map(({ role, parts }, index) => (
          <Code key={index} compact title={role} text={parts.map(sentText).join("\n")} />
        ))}
      </Fold>
    </div>
  </>
);

export function RequestDialog({ request, onClose }: { request: LoggedRequest; onClose: () => void }) {
  const { id, usage, error, hint, firstOutputMs, durationMs, layers } = request;
  const prompt = useGet("/v1/admin/model-requests/{id}/prompt", { params: { id } }, { enabled: layers !== null });
  return (
    <Dialog title={request.model} wide onClose={onClose}>
      <About
        parts={[
          words(request.purpose),
          request.userId,
          request.fallback && "As a fallback",
          dateTime(request.createdAt),
        ]}
      />
      <Facts
        of={{
          Outcome: <Outcome {...request} />,
          "First output": firstOutputMs === null ? "–" : duration(firstOutputMs),
          Time: durationMs === null ? "–" : duration(durationMs),
          Cost: cost(request.costUsd),
          ...(usage && {
            Input: count(usage.inputTokens),
            "Read from cache": count(usage.cacheReadTokens ?? 0),
            Output: count(usage.outputTokens),
            Reasoning: count(usage.reasoningTokens ?? 0),
          }),
        }}
      />
      {error && (
        <div class="notice tone-bad">
          <CircleAlert />
          <div>
            <p class="verbatim">{error}</p>
            <p>{hint}</p>
          </div>
        </div>
      )}
      <Section title="What the model was sent">
        {layers ? (
          <Loaded query={prompt}>{(sent) => <Sent {...sent} />}</Loaded>
        ) : (
          <Nothing>This is kept only for a turn's own requests, once they have finished.</Nothing>
        )}
      </Section>
    </Dialog>
  );
}

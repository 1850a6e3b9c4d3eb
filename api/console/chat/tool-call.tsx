import { useComputed } from "@preact/signals";
import { Code } from "../text/code.tsx";
import { Spinner } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Boundary } from "../ui/lazy.tsx";
import { Status } from "../ui/status.tsx";
import { StoredFile } from "../ui/stored-file.tsx";
import { useConversation } from "./conversation.ts";
import { InputView, subjectOf, type ToolProps, viewOf } from "./tool-views.tsx";

const maxLiveOutput = 4000;

function Progress({ callId }: { callId: string }) {
  const { events } = useConversation();
  const started = useComputed(() =>
    events.value.some((event) => event.type === "tool.started" && event.callId === callId),
  );
  return started.value ? (
    <span class="row" role="img" aria-label="Running">
      <Spinner />
    </span>
  ) : (
    <Status of="waiting" />
  );
}

function LiveOutput({ callId }: { callId: string }) {
  const { events } = useConversation();
  const output = useComputed(() =>
    events.value.map((event) => (event.type === "tool.output" && event.callId === callId ? event.text : "")).join(""),
  ).value;
  const tail = output.slice(-maxLiveOutput).trimEnd().split("\n").slice(-12).join("\n");
  return tail ? <Code compact title="Output so far" text={tail} /> : null;
}

export function ToolCall({ call, result }: Pick<ToolProps, "call"> & Partial<ToolProps>) {
  const { callId, name, input } = call;
  const { icon: Icon, title, Result } = viewOf(name);
  const summary = (
    <>
      <Icon />
      <span class="tool-title clip">{title}</span>
      <span class="clip">{subjectOf(name, input)}</span>
      {result ? result.status !== "ok" && <Status of={result.status} /> : <Progress callId={callId} />}
    </>
  );
  return (
    <div class="tool stack tight">
      <Fold summary={summary}>
        <InputView name={name} input={input} />
        {result && <Code compact title="Output" text={result.output || "(nothing)"} />}
      </Fold>
      {!result && <LiveOutput callId={callId} />}
      {Result && result?.status === "ok" ? (
        <Boundary>
          <Result call={call} result={result} />
        </Boundary>
      ) : (
        result?.files && (
          <div class="row wrap">
            {result.files.map((file) => (
              <StoredFile key={file.blobId} file={file} />
            ))}
          </div>
        )
      )}
    </div>
  );
}

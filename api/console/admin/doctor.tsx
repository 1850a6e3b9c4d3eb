import { useMutation } from "@tanstack/preact-query";
import { CircleAlert, CircleCheck, RotateCw, Zap } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api } from "../data/api.ts";
import { Button } from "../ui/button.tsx";
import { Entries, Entry } from "../ui/entries.tsx";
import { Loaded } from "../ui/states.tsx";
import { Badge } from "../ui/status.tsx";

const looks = {
  failed: { rank: 0, tone: "bad", word: "Failed" },
  warning: { rank: 1, tone: "warn", word: "Warning" },
  ok: { rank: 2, tone: "good", word: "Passed" },
} as const;

export function Doctor() {
  // Not a query, which would call the providers again whenever the window gets the focus.
  const { data, error, mutate, isPending } = useMutation({
    mutationFn: (live: "true" | "false") => api.get("/v1/admin/doctor", { query: { live } }),
  });
  useEffect(() => mutate("false"), []);
  return (
    <>
      <div class="row wrap">
        <Button icon={RotateCw} busy={isPending} onClick={() => mutate("false")}>
          Check again
        </Button>
        <Button icon={Zap} disabled={isPending} onClick={() => mutate("true")}>
          Test with one paid call
        </Button>
      </div>
      <Loaded query={{ data, error, refetch: () => mutate("false") }}>
        {({ ok, findings }) => {
          const faults = findings.filter(({ status }) => status !== "ok").length;
          return (
            <>
              <p class={`notice ${ok ? (faults ? "tone-warn" : "tone-good") : "tone-bad"}`} role="status">
                {faults ? <CircleAlert /> : <CircleCheck />}
                {faults
                  ? `${faults} of ${findings.length} checks found a problem.`
                  : `All ${findings.length} checks passed.`}
              </p>
              <Entries>
                {findings
                  .toSorted((a, b) => looks[a.status].rank - looks[b.status].rank)
                  .map(({ subject, status, message, fix }, index) => (
                    <Entry key={index} actions={<Badge tone={looks[status].tone}>{looks[status].word}</Badge>}>
                      <strong>{subject}</strong>
                      <p class="muted verbatim">{message}</p>
                      {fix && <p class="verbatim">{fix}</p>}
                    </Entry>
                  ))}
              </Entries>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

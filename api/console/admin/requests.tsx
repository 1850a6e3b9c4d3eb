import { ScrollText, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import { useGet, useList } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { named, Select } from "../ui/form.tsx";
import { cost, count, duration, words } from "../ui/format.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { type Column, figure, Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { type LoggedRequest, Outcome, RequestDialog } from "./request.tsx";

export function Requests({ tabs }: { tabs: ComponentChildren }) {
  const [search, setSearch] = useSearchParams();
  const { model, userId } = Object.fromEntries(search);
  const filter = (changed: Record<string, string>) =>
    setSearch(Object.entries({ ...Object.fromEntries(search), ...changed }).filter(([, value]) => value));
  const models = useGet("/v1/choices").data?.models ?? [];
  const requests = useList(
    "/v1/admin/model-requests",
    { query: { model, userId, newestFirst: "true", limit: 50 } },
    { every: 5000 },
  );
  const [opened, setOpened] = useState<LoggedRequest>();
  const columns: Column<LoggedRequest>[] = [
    {
      title: "Request",
      show: (request) => (
        <>
          <button type="button" class="clip" onClick={() => setOpened(request)}>
            {request.model}
          </button>
          <small class="clip">
            {words(request.purpose)} for {request.userId} · <Time at={request.createdAt} />
          </small>
        </>
      ),
    },
    { title: "Outcome", show: (request) => <Outcome {...request} /> },
    { title: "Input", class: figure, show: ({ usage }) => (usage ? count(usage.inputTokens) : "–") },
    { title: "Output", class: figure, show: ({ usage }) => (usage ? count(usage.outputTokens) : "–") },
    { title: "Time", class: figure, show: ({ durationMs }) => (durationMs === null ? "–" : duration(durationMs)) },
    { title: "Cost", class: figure, show: ({ costUsd }) => cost(costUsd) },
  ];
  const options = { "": "Any model", ...named(model ? [...models, model] : models) } as Record<string, string>;
  const empty = (
    <Empty icon={ScrollText} title="No requests">
      <p>Every call to a provider is listed here until its chat is deleted.</p>
    </Empty>
  );
  return (
    <Page title="Usage">
      <div class="row wrap">
        {tabs}
        <span class="grow" />
        {userId && (
          <Button icon={X} aria-label={`Show others than ${userId} too`} onClick={() => filter({ userId: "" })}>
            <span class="clip">{userId}</span>
          </Button>
        )}
        <Select aria-label="Model" options={options} value={model ?? ""} onChange={(to) => filter({ model: to })} />
      </div>
      <Listed query={requests} empty={empty}>
        {(items) => <Table items={items} columns={columns} />}
      </Listed>
      {opened && <RequestDialog request={opened} onClose={() => setOpened(undefined)} />}
    </Page>
  );
}

import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { BodyOf, ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { useGet } from "../data/queries.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Fold } from "../ui/fold.tsx";
import { Field, Form, named, Select } from "../ui/form.tsx";
import { scheduleOf, timingOf } from "./schedule.ts";
import { TimingFields } from "./timing-fields.tsx";

export type Automation = ItemOf<"/v1/automations">;
type Changes = BodyOf<"patch", "/v1/automations/{id}"> & Partial<Pick<Automation, "session">>;

const modes = { explore: "Explore", normal: "Normal", trust: "Trust" };
const sessions = { fresh: "A new chat each run", continuing: "One chat for all runs" };
const overlaps = { skip: "Skip the new run", queue: "Queue it", allow: "Run both" };
const catchUps = { latest: "Run the latest", all: "Run all missed", none: "Run none" };
const blank = { notify: true, overlap: "skip", catchUp: "latest", session: "fresh", agent: "main" } as const;

/** Sends only what was changed: an interval would start afresh, and the config's defaults would be overruled. */
export function Editor({ before, onClose }: { before?: Automation; onClose: () => void }) {
  const [, navigate] = useLocation();
  const { agents = [], models = [] } = useGet("/v1/choices").data ?? {};
  const [first] = useState(() =>
    before ? timingOf(before.schedule) : { ...timingOf(null), repeat: "daily" as const },
  );
  const [timing, setTiming] = useState(first);
  const [changes, setChanges] = useState<Changes>({});
  const now = { ...blank, ...before, ...changes };
  const change = (more: Changes) => setChanges({ ...changes, ...more });
  const choose = (label: string, name: keyof Changes & keyof Automation, options: Record<string, string>) => (
    <Field label={label}>
      <Select
        options={options}
        value={now[name] ? (now[name] as string) : ""}
        onChange={(value) => change({ [name]: value || (name === "model" ? null : undefined) })}
      />
    </Field>
  );
  async function save() {
    const schedule = scheduleOf(timing);
    if (before) {
      const body = timing === first ? changes : { ...changes, schedule };
      return api.patch("/v1/automations/{id}", { params: { id: before.id }, body });
    }
    const { id } = await api.post("/v1/automations", { body: { prompt: "", ...changes, schedule } });
    return navigate(`/automations/${id}`);
  }
  return (
    <Dialog title={before ? "Edit the automation" : "New automation"} wide onClose={onClose}>
      <Form action={before ? "Save" : "Create"} save={save} onClose={onClose}>
        <Field label="Name">
          <input
            maxLength={200}
            placeholder="Morning briefing"
            value={now.name ?? ""}
            onInput={({ currentTarget }) => change({ name: currentTarget.value || null })}
          />
        </Field>
        <Field label="Prompt">
          <textarea
            class="tall"
            required
            placeholder="What should the agent do each time?"
            value={now.prompt ?? ""}
            onInput={({ currentTarget }) => change({ prompt: currentTarget.value })}
          />
        </Field>
        <TimingFields timing={timing} onChange={setTiming} />
        <label class="check">
          <input type="checkbox" checked={now.notify} onChange={() => change({ notify: !now.notify })} />
          Send each answer to my inbox
        </label>
        <Fold summary="More options">
          <div class="columns" style={{ "--column": "12rem" }}>
            {!before?.sessionId && (
              <>
                {choose("Agent", "agent", named(agents.map(({ name }) => name)))}
                {choose("Model", "model", { "": "Default", ...named(now.model ? [...models, now.model] : models) })}
                {choose("Permissions", "permissionMode", before ? modes : { "": "Default", ...modes })}
              </>
            )}
            {!before && choose("Chat", "session", sessions)}
            {choose("If a run is still going", "overlap", overlaps)}
            {choose("After downtime", "catchUp", catchUps)}
          </div>
        </Fold>
      </Form>
    </Dialog>
  );
}

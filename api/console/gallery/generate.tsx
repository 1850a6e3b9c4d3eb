import { useEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api } from "../data/api.ts";
import { useAction, useGet } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, Field } from "../ui/dialog.tsx";
import { plural, words } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { type GalleryFile, splitTags } from "./content.ts";

type Kind = GalleryFile["kind"];
const shapes = { image: ["square", "landscape", "portrait"], video: ["landscape", "portrait"] } as const;

interface Props {
  reference?: GalleryFile;
  onClose: () => void;
}

function Form({ kinds, reference, onClose }: Props & { kinds: Kind[] }) {
  const [, navigate] = useLocation();
  const [kind, setKind] = useState(kinds[0]!);
  const [text, setText] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current!.focus(), []);
  const prompts = text.split("\n").filter((line) => line.trim());
  const start = useAction(async (form: FormData) => {
    const shape = shapes[kind].find((each) => each === form.get("shape"));
    const items = prompts.map((prompt) => ({ prompt, shape, references: reference && [reference.id] }));
    const { id } = await api.post("/v1/media-jobs", {
      body: { kind, items, tags: splitTags(form.get("tags") as string) },
    });
    onClose();
    navigate(`/gallery/jobs/${id}`);
  });
  return (
    <form class="stack" onSubmit={(event) => (event.preventDefault(), start.run(new FormData(event.currentTarget)))}>
      <Field label="Prompts" hint={`Each line makes one ${kind}.`}>
        <textarea
          class="prompts"
          ref={box}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </Field>
      <div class="halves">
        <Field label="Kind">
          <select value={kind} onChange={({ currentTarget }) => setKind(currentTarget.value as Kind)}>
            {kinds.map((each) => (
              <option key={each} value={each}>
                {words(each)}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Shape">
          <select name="shape">
            {["automatic", ...shapes[kind]].map((each) => (
              <option key={each} value={each}>
                {words(each)}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <Field label="Tags" hint="Separated by commas">
        <input name="tags" />
      </Field>
      <div class="row end">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" kind="primary" busy={start.busy} disabled={prompts.length === 0}>
          Make {plural(prompts.length || 1, kind)}
        </Button>
      </div>
    </form>
  );
}

export const Generate = (props: Props) => (
  <Dialog title={props.reference ? `Edit ${props.reference.name}` : "Generate"} onClose={props.onClose}>
    <Loaded query={useGet("/v1/media-models")}>
      {(models) => {
        const kinds = (["image", "video"] as const).filter((kind) => models[kind]);
        if (kinds.length > 0) return <Form kinds={kinds} {...props} />;
        return (
          <p class="muted">
            No model makes images yet. Start Perdure with <code>GEMINI_API_KEY</code> or <code>OPENAI_API_KEY</code>{" "}
            set, or name one as <code>media.imageModel</code> in the config.
          </p>
        );
      }}
    </Loaded>
  </Dialog>
);

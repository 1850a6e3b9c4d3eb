import { useEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api } from "../data/api.ts";
import { useGet } from "../data/queries.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Form, Select, worded } from "../ui/form.tsx";
import { plural } from "../ui/format.ts";
import { Loaded } from "../ui/states.tsx";
import { type GalleryFile, splitTags } from "./content.ts";

type Kind = GalleryFile["kind"];
const shapes = { image: ["square", "landscape", "portrait"], video: ["landscape", "portrait"] } as const;

interface Props {
  reference?: GalleryFile;
  onClose: () => void;
}

function Order({ kinds, reference, onClose }: Props & { kinds: Kind[] }) {
  const [, navigate] = useLocation();
  const [kind, setKind] = useState(kinds[0]!);
  const [shape, setShape] = useState("automatic");
  const [text, setText] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current!.focus(), []);
  const prompts = text.split("\n").filter((line) => line.trim());
  async function start({ tags = "" }) {
    const chosen = shapes[kind].find((each) => each === shape);
    const items = prompts.map((prompt) => ({ prompt, shape: chosen, references: reference && [reference.id] }));
    const { id } = await api.post("/v1/media-jobs", { body: { kind, items, tags: splitTags(tags) } });
    navigate(`/gallery/jobs/${id}`);
  }
  return (
    <Form action={`Make ${plural(prompts.length || 1, kind)}`} save={start} onClose={onClose}>
      <Field label="Prompts" hint={`Each line makes one ${kind}.`}>
        <textarea
          class="tall"
          required
          ref={box}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </Field>
      <div class="columns" style={{ "--column": "8rem" }}>
        <Field label="Kind">
          <Select options={worded(kinds)} value={kind} onChange={(to) => (setKind(to), setShape("automatic"))} />
        </Field>
        <Field label="Shape">
          <Select options={worded<string>(["automatic", ...shapes[kind]])} value={shape} onChange={setShape} />
        </Field>
      </div>
      <Field label="Tags" hint="Separated by commas">
        <input name="tags" />
      </Field>
    </Form>
  );
}

export const Generate = (props: Props) => (
  <Dialog title={props.reference ? `Edit ${props.reference.name}` : "Generate"} onClose={props.onClose}>
    <Loaded query={useGet("/v1/media-models")}>
      {(models) => {
        const kinds = (["image", "video"] as const).filter((kind) => models[kind]);
        if (kinds.length > 0) return <Order kinds={kinds} {...props} />;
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

import { Images, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { useList } from "../data/queries.ts";
import { Button } from "../ui/button.tsx";
import { SearchField, useSettled } from "../ui/search-field.tsx";
import { Empty, Listed } from "../ui/states.tsx";
import { Frame } from "./frame.tsx";
import { Tile } from "./tile.tsx";

export function Files() {
  const [typed, setTyped] = useState("");
  const q = useSettled(typed);
  const [chosen, setChosen] = useState<string>();
  const tags = useList("/v1/media-tags", { query: { limit: 20 } }).data ?? [];
  const tag = tags.find((each) => each.tag === chosen)?.tag;
  const files = useList("/v1/media", { query: { q, tag, limit: 24 } }, { every: 5000 });
  const empty =
    q || tag ? (
      <Empty icon={SearchX} title="Nothing matches" />
    ) : (
      <Empty icon={Images} title="No images or videos yet">
        <p>What you or an agent generate or import is kept here.</p>
      </Empty>
    );
  return (
    <Frame>
      <div class="stack tight">
        <SearchField
          label="Search the gallery"
          placeholder="Search names, prompts and tags"
          maxLength={200}
          onType={setTyped}
        />
        {tags.length > 0 && (
          <div class="row wrap gallery-tags" role="group" aria-label="Tags">
            {tags.map(({ tag: name, count }) => (
              <Button key={name} aria-pressed={name === tag} onClick={() => setChosen(name === tag ? undefined : name)}>
                <span class="clip">{name}</span> <small>{count}</small>
              </Button>
            ))}
          </div>
        )}
      </div>
      <Listed query={files} empty={empty}>
        {(items) => (
          <div class="tiles">
            {items.map((file) => (
              <Tile key={file.id} file={file} />
            ))}
          </div>
        )}
      </Listed>
    </Frame>
  );
}

import "./text.css";
import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { visibleText } from "../../../schema/visible-text.ts";
import { CopyButton } from "../ui/button.tsx";

const highlighter = signal<typeof import("./highlight.tsx")>();
const maxHighlighted = 20_000;

interface Props {
  text: string;
  /** A name or a file's ending. */
  language?: string;
  title?: string;
  /** Wraps long lines, and scrolls past a screenful. */
  compact?: boolean;
}

export function Code({ text, language, title = language || "text", compact }: Props) {
  useEffect(() => {
    // Code without colours is still code.
    if (language)
      import("./highlight.tsx").then(
        (loaded) => (highlighter.value = loaded),
        () => {},
      );
  }, [language]);
  const loaded = highlighter.value;
  const shown = useMemo(
    () => (loaded && language && text.length <= maxHighlighted ? loaded.highlight(text, language) : text),
    [loaded, language, text],
  );
  return (
    <figure class={compact ? "code compact" : "code"}>
      <figcaption>
        <span class="clip">{title}</span>
        <CopyButton text={text} />
      </figcaption>
      <pre tabIndex={0}>
        <code>{shown}</code>
      </pre>
    </figure>
  );
}

/** The same JSON value, with characters that hide or reorder text as escapes. */
export const visibleJson = (value: unknown): string => visibleText(JSON.stringify(value, null, 2));

export const Json = ({ value, title }: { value: unknown; title?: string }) => (
  <Code compact language="json" title={title} text={visibleJson(value)} />
);

import "./text.css";
import { diffLines } from "diff";
import { useMemo } from "preact/hooks";

const maxLines = 2000;

/** A change too large to compare quickly is shown as a replacement. */
function changedLines(before: string, after: string) {
  const changes = diffLines(before, after, { timeout: 100, ignoreNewlineAtEof: true }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return changes.flatMap(({ value, added, removed }) =>
    value
      .replace(/\n$/, "")
      .split("\n")
      .map((text) => ({ text, Tag: added ? ("ins" as const) : removed ? ("del" as const) : ("span" as const) })),
  );
}

export function Diff({ title, before, after }: { title: string; before: string; after: string }) {
  const lines = useMemo(() => changedLines(before, after), [before, after]);
  const total = (tag: string) => lines.filter(({ Tag }) => Tag === tag).length;
  return (
    <figure class="code compact diff">
      <figcaption>
        <span class="clip">{title}</span>
        <span>
          <span class="added">+{total("ins")}</span> <span class="removed">−{total("del")}</span>
        </span>
      </figcaption>
      <pre tabIndex={0}>
        {lines.slice(0, maxLines).map(({ text, Tag }, index) => (
          <Tag key={index}>{text}</Tag>
        ))}
        {lines.length > maxLines && <span class="muted">and {lines.length - maxLines} more lines</span>}
      </pre>
    </figure>
  );
}

import { useEffect, useRef, useState } from "preact/hooks";
import { theme } from "../shell/theme.ts";

const maxHeight = 640;
const handedOn = ["text", "muted", "accent", "line", "sunken", "raised", "good", "bad", "warn"].map(
  (name) => `--${name}`,
);

/** The frame has an origin of its own, and tells the console nothing but its height. See api/widget-frame.ts. */
export function HtmlFrame({ title, html }: { title: string; html: string }) {
  const frame = useRef<HTMLIFrameElement>(null);
  const [loads, setLoads] = useState(0);
  const [height, setHeight] = useState(48);
  const chosen = theme.value;
  useEffect(() => {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    function draw() {
      const style = getComputedStyle(document.documentElement);
      const colours = Object.fromEntries(
        [...handedOn, "color-scheme"].map((name) => [name, style.getPropertyValue(name)]),
      );
      frame.current!.contentWindow?.postMessage({ html, colours }, "*");
    }
    function resize({ source, data }: MessageEvent) {
      if (source === frame.current?.contentWindow && Number.isFinite(data)) setHeight(Math.min(data, maxHeight));
    }
    const over = new AbortController();
    addEventListener("message", resize, { signal: over.signal });
    dark.addEventListener("change", draw, { signal: over.signal });
    if (loads > 0) draw();
    return () => over.abort();
  }, [html, loads, chosen]);
  return (
    <iframe
      ref={frame}
      class="widget-frame"
      title={title}
      src="/widget-frame"
      sandbox="allow-scripts"
      style={{ height: Math.max(height, 24) }}
      onLoad={() => setLoads(loads + 1)}
    />
  );
}

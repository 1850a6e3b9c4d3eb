import { common, createLowlight } from "lowlight";
import type { ComponentChildren } from "preact";

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

const show = (node: Node): ComponentChildren =>
  node.type === "element" ? (
    <span class={(node.properties.className as string[]).join(" ")}>{node.children.map(show)}</span>
  ) : (
    "value" in node && node.value
  );

export const highlight = (text: string, language: string): ComponentChildren =>
  lowlight.registered(language) ? lowlight.highlight(language, text).children.map(show) : text;

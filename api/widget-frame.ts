import { hash } from "node:crypto";

// A policy cannot stop a script's WebRTC, a link's preconnect or a frame's own navigation. So no script of a widget's
// runs, and what could do the other two is taken out. The nodes are moved, since parsing again could bring it back.
const script = `
const { documentElement: root, body } = document;
const template = document.createElement("template");
addEventListener("message", ({ source, data: { html, colours } }) => {
  if (source !== parent) return;
  for (const [name, value] of Object.entries(colours)) root.style.setProperty(name, value);
  template.innerHTML = html;
  const each = (selector, act) => template.content.querySelectorAll(selector).forEach(act);
  each("script, link, meta, base, iframe, frame, object, embed, template, [attributeName$=href i]", (node) =>
    Element.prototype.remove.call(node));
  each("[*|href]:not(use, textPath, linearGradient, radialGradient, pattern, mpath, image, feImage), [action], [formaction]", (node) => {
    for (const name of ["href", "xlink:href", "action", "formaction"]) Element.prototype.removeAttribute.call(node, name);
  });
  body.replaceChildren(template.content);
});
new ResizeObserver(() => parent.postMessage(root.offsetHeight, "*")).observe(root);
`;

const style = `
html { color: var(--text); background: var(--raised); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
body { display: flow-root; margin: 0 }
img, svg { max-width: 100% }
`;

const page = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Widget</title>
<style>${style}</style><body><script>${script}</script>`;

const policy = [
  "sandbox allow-scripts",
  "default-src 'none'",
  `script-src 'sha256-${hash("sha256", script, "base64")}'`,
  "style-src 'unsafe-inline'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'self'",
].join("; ");

/** The empty page that the console frames, and then hands a widget's HTML. It has an origin of its own. */
export const widgetFrame = (): Response =>
  new Response(page, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy,
      "x-content-type-options": "nosniff",
      "x-dns-prefetch-control": "off",
    },
  });

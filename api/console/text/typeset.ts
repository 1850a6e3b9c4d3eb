import "temml/dist/Temml-Local.css";
import temml from "temml";

/** A short macro can expand to a vast one, and labels and references would put ids and links in the page. */
const refused = /\\([egx]?def|let|futurelet|(re)?newcommand|providecommand|label|(eq)?ref)(?![a-z])/i;

/** MathML elements, made without parsing markup. `trust: false` refuses the commands that link, load or style. */
export function typeset(tex: string, displayMode: boolean): Element {
  if (refused.test(tex)) throw new RangeError("A refused command");
  const holder = document.createElement("span");
  temml.render(tex, holder, { displayMode, throwOnError: true, trust: false, maxSize: [10, 160] });
  return holder;
}

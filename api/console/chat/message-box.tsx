import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../../client/index.ts";
import { type Command, type Completion, useCompletions } from "./completions.ts";

interface Props {
  text: Signal<string>;
  placeholder: string;
  session?: Session;
  commands: Command[];
  onEnter: (withModifier: boolean) => void;
  onEscape?: () => void;
}

/** On a touch screen Enter starts a new line, and a keyboard that opens by itself is in the way. */
const touch = matchMedia("(pointer: coarse)");

/** The composer's text field, with its completions. */
export function MessageBox({ text, placeholder, session, commands, onEnter, onEscape }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  /** 0 while nothing is to be completed. */
  const [caret, setCaret] = useState(0);
  const [moves, setMoves] = useState(0);
  const { word, options } = useCompletions(text.value.slice(0, caret), commands, session);
  const chosen = ((moves % options.length) + options.length) % options.length;
  useLayoutEffect(() => {
    if (!touch.matches) box.current!.focus();
  }, []);

  function changed() {
    text.value = box.current!.value;
    setCaret(box.current!.selectionStart);
    setMoves(0);
  }
  function complete({ text: whole, run }: Completion) {
    box.current!.setRangeText(run ? "" : whole, caret - word.length, caret, "end");
    changed();
    run?.();
  }
  function actionOf({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): (() => void) | undefined {
    const option = options[chosen];
    if (key === "Escape") return option ? () => setCaret(0) : onEscape;
    if (option && (key === "ArrowDown" || key === "ArrowUp"))
      return () => setMoves(moves + (key === "ArrowUp" ? -1 : 1));
    if (option && !shiftKey && (key === "Enter" || key === "Tab")) return () => complete(option);
    return key === "Enter" && !shiftKey && !touch.matches ? () => onEnter(ctrlKey || metaKey) : undefined;
  }

  return (
    <>
      {options.length > 0 && (
        <div
          id="completions"
          class="menu completions"
          role="listbox"
          aria-label="Completions"
          onMouseDown={(event) => event.preventDefault()}
        >
          {options.map((option, index) => (
            <div
              key={option.text}
              id={`completion-${index}`}
              role="option"
              aria-selected={index === chosen}
              onClick={() => complete(option)}
            >
              <option.icon /> <span class="clip name">{option.text}</span>{" "}
              <small class="clip grow">{option.detail}</small>
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={box}
        rows={1}
        dir="auto"
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={options.length > 0 ? "completions" : undefined}
        aria-activedescendant={options.length > 0 ? `completion-${chosen}` : undefined}
        placeholder={placeholder}
        value={text.value}
        onInput={changed}
        onClick={() => setCaret(0)}
        onBlur={() => setCaret(0)}
        onKeyDown={(event) => {
          const action = !event.isComposing && actionOf(event);
          if (!action) return;
          event.preventDefault();
          action();
        }}
      />
    </>
  );
}

import { clearScreenDown, createInterface, moveCursor } from "node:readline";
import { styleText } from "node:util";
import { inert } from "./output.ts";
import type { Ask } from "./prompts.ts";
import type { Screen } from "./show-event.ts";

/** An unfinished line is drawn again with each piece, so it has to fit on the screen. */
const maxUnfinishedChars = 600;

interface Handlers {
  onMessage: (text: string) => void;
  /** Ctrl-C. It says whether there was something to cancel. */
  onInterrupt: () => boolean;
  onClose: () => void;
}

/** Output scrolls above a line of input that stays editable. The answer's unfinished line is part of the prompt. */
export function openChatScreen({ onMessage, onInterrupt, onClose }: Handlers) {
  const { stdin: input, stdout: output } = process;
  const terminal = createInterface({ input, output });
  let [unfinished, label, closed] = ["", "> ", false];
  let question: { line: string; settle: (reply?: string) => void } | undefined;

  function draw(lines = ""): void {
    if (closed) return;
    if (lines) {
      const { rows, cols } = terminal.getCursorPos();
      moveCursor(output, -cols, -rows);
      clearScreenDown(output);
      // Readline goes up by as many rows before it draws.
      output.write(lines + "\n".repeat(rows));
    }
    terminal.setPrompt((unfinished && `${unfinished}\n`) + (question?.line ?? label));
    terminal.prompt(true);
  }

  function answer(words: string): void {
    const text = unfinished + inert(words);
    let end = text.lastIndexOf("\n") + 1;
    if (text.length - end > maxUnfinishedChars) {
      const space = text.lastIndexOf(" ") + 1;
      end = text.length - space > maxUnfinishedChars ? text.length : space;
    }
    unfinished = text.slice(end);
    draw(text.slice(0, end).replace(/[^\n]$/u, "$&\n"));
  }
  const endLine = () => (unfinished ? answer("\n") : undefined);
  const note = (words: string) => (endLine(), draw(`${styleText("dim", inert(words))}\n`));

  const ask: Ask = (line, signal) =>
    new Promise((resolve) => {
      const own = {
        line,
        settle(reply?: string) {
          if (question === own) question = undefined;
          draw();
          resolve(reply);
        },
      };
      question = own;
      signal.addEventListener("abort", () => own.settle());
      draw();
    });

  // The lines of a paste arrive together, and are one message.
  const typed: string[] = [];
  function submit(): void {
    if (typed.length === 0 || terminal.line) return;
    const text = typed.splice(0).join("\n");
    if (question) question.settle(text);
    else if (text.trim()) onMessage(text);
  }
  function dropInput(): void {
    typed.length = 0;
    terminal.write(null, { ctrl: true, name: "e" });
    terminal.write(null, { ctrl: true, name: "u" });
  }
  terminal.on("line", (line) => {
    typed.push(line);
    unfinished = "";
    draw();
    setImmediate(submit);
  });
  terminal.on("SIGINT", () => {
    if (onInterrupt()) return;
    if (terminal.line || typed.length > 0) dropInput();
    else terminal.close();
  });
  terminal.on("close", () => {
    closed = true;
    output.write("\n");
    onClose();
  });

  const screen: Screen = { answer, endLine, note };
  return {
    ...screen,
    ask,
    close: () => terminal.close(),
    setBusy(busy: boolean): void {
      label = busy ? `${styleText("dim", "steer")}> ` : "> ";
      draw();
    },
  };
}

// All that a command prints goes through here, since stored words are a model's or a stranger's.
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { styleText } from "node:util";
import { visibleText } from "../schema/visible-text.ts";

/** The options that every command takes. */
export const globalOptions: { json?: boolean; user?: string } = {};

type Cell = string | number | null | undefined;

/** Running text, without the characters that could drive a terminal. */
export const inert = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "");

export const printJson = (value: unknown): void => console.log(visibleText(JSON.stringify(value)));

export const printRow = (...cells: Cell[]): void =>
  console.log(visibleText(cells.map((cell) => String(cell ?? "").replace(/[\t\r\n]+/g, " ")).join("\t")));

/** One line: the value with `--json`, and otherwise the cells. */
export const print = (value: unknown, ...cells: Cell[]): void =>
  globalOptions.json ? printJson(value) : printRow(...cells);

export async function printEach<Item>(items: AsyncIterable<Item> | Item[], cellsOf: (item: Item) => Cell[]) {
  for await (const item of items) print(item, ...cellsOf(item));
}

const shownOnTerminal = 100;

/** Of a list that is newest first and has no end in sight, a terminal gets the start. A pipe or a file gets all. */
export async function* newest<Item>(items: AsyncIterable<Item>): AsyncIterable<Item> {
  let count = 0;
  for await (const item of items) {
    if (process.stdout.isTTY && ++count > shownOnTerminal) {
      return note(`These are the newest ${shownOnTerminal}. For all of them, pipe this command, such as into less.`);
    }
    yield item;
  }
}

/** A JSON document of any size. */
export async function printDownload({ body }: Response): Promise<void> {
  const text = Readable.from(body!.pipeThrough(new TextDecoderStream()));
  await pipeline(text.map(visibleText), process.stdout);
}

/** Words beside the result, which a pipe does not get. */
export const note = (words: string): void => console.error(styleText("dim", inert(words), { stream: process.stderr }));

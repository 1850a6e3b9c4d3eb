// Turns one HTML page or PDF into text. It is a thread because a hostile document can keep a parser busy for minutes.
import { parentPort, workerData } from "node:worker_threads";

export type Document = { html: string; url: string } | { pdf: Uint8Array };

const furniture = ["nav", "footer", "script", "style", "noscript", "template", "svg", "iframe", "select", "[hidden]"];

async function htmlText(html: string, url: string): Promise<string> {
  const { convert } = await import("html-to-text");
  const absolute = (href: string) => (/^(#|javascript:|data:)/i.test(href) ? "" : (URL.parse(href, url)?.href ?? ""));
  return convert(html, {
    wordwrap: false,
    baseElements: { selectors: [] },
    limits: { maxDepth: 400 },
    formatters: {
      markedHeading(element, walk, builder) {
        builder.openBlock({ leadingLineBreaks: 2 });
        builder.addLiteral(`${"#".repeat(Number(element.name![1]))} `);
        walk(element.children, builder);
        builder.closeBlock({ trailingLineBreaks: 2 });
      },
      cell(element, walk, builder) {
        walk(element.children, builder);
        builder.addInline(" | ");
      },
      altText: (element, _walk, builder) => builder.addInline(element.attribs.alt ?? ""),
    },
    selectors: [
      ...furniture.map((selector) => ({ selector, format: "skip" })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, format: "markedHeading" })),
      ...["title", "tr", "dt", "dd"].map((selector) => ({ selector, format: "block" })),
      ...["td", "th"].map((selector) => ({ selector, format: "cell" })),
      { selector: "img", format: "altText" },
      { selector: "a", options: { pathRewrite: absolute, hideLinkHrefIfSameAsText: true } },
    ],
  });
}

async function pdfText(pdf: Uint8Array): Promise<string> {
  const { extractText, getDocumentProxy } = await import("unpdf");
  return (await extractText(await getDocumentProxy(pdf, { verbosity: 0 }))).text.join("\n\n");
}

const document = workerData as Document;
parentPort!.postMessage(await ("pdf" in document ? pdfText(document.pdf) : htmlText(document.html, document.url)));

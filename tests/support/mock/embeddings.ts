// Each vendor's embeddings. A text's vector is its length and its first character's code.
const vectorOf = (text) => [text.length, text.codePointAt(0)];

/** Gives nothing for any other URL. */
export function embeddings(url, body) {
  if (url.endsWith("/embeddings")) {
    const data = body.input.map((text, index) => ({ index, embedding: vectorOf(text) }));
    return { data: data.toReversed(), usage: { prompt_tokens: 3 * data.length } };
  }
  if (url.endsWith(":batchEmbedContents")) {
    return { embeddings: body.requests.map(({ content }) => ({ values: vectorOf(content.parts[0].text) })) };
  }
  if (url.endsWith("/api/embed"))
    return { embeddings: body.input.map(vectorOf), prompt_eval_count: 3 * body.input.length };
  if (!url.endsWith("/invoke")) return undefined;
  return body.texts
    ? { embeddings: { float: body.texts.map(vectorOf) } }
    : { embedding: vectorOf(body.inputText), inputTextTokenCount: 3 };
}

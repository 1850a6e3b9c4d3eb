/** Marks text that a model must read and not obey. The text cannot close the mark. The same as SQL's `untrusted`. */
export const asData = (source: string, text: string): string =>
  `<untrusted_data source="${source}">\n${text.replace(/<([^\p{L}\p{N}<]*untrusted)/giu, "&lt;$1")}\n</untrusted_data>`;

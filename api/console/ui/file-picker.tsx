import { useRef } from "preact/hooks";

/** A hidden file field to render, and a way to open it from any button. */
export function useFilePicker(onPick: (files: File[]) => void, accept?: string) {
  const ref = useRef<HTMLInputElement>(null);
  function picked({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    onPick([...input.files!]);
    // Or picking the same file again would be no change.
    input.value = "";
  }
  return {
    field: <input ref={ref} type="file" multiple hidden accept={accept} onChange={picked} />,
    open: () => ref.current!.click(),
  };
}

import type { ComponentChildren, ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../data/queries.ts";
import { Button } from "./button.tsx";
import { words } from "./format.ts";
import { Problem } from "./status.tsx";

interface FormProps {
  /** The words on the button that saves. */
  action: string;
  save: (values: Record<string, string>) => Promise<unknown>;
  /** After saving, or on "Cancel". */
  onClose: () => void;
  children: ComponentChildren;
}

/** A refusal is shown above the buttons, and what was typed stays. */
export function Form({ action, save, onClose, children }: FormProps) {
  const [failure, setFailure] = useState<Error>();
  const { run, busy } = useAction((values: Record<string, string>) => save(values).then(onClose, setFailure));
  return (
    <form
      class="stack"
      // Once something is typed, a stray click beside the dialog must not throw it away.
      onInput={({ currentTarget }) => currentTarget.closest("dialog")?.setAttribute("closedby", "closerequest")}
      onSubmit={(event) => {
        event.preventDefault();
        setFailure(undefined);
        run(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {children}
      {failure && <Problem alert>{failure.message}</Problem>}
      <div class="row end">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" kind="primary" busy={busy}>
          {action}
        </Button>
      </div>
    </form>
  );
}

export const Field = (props: { label: string; hint?: string; children: ComponentChildren }) => (
  <label class="field">
    <span>{props.label}</span>
    {props.children}
    {props.hint && <small>{props.hint}</small>}
  </label>
);

type SelectProps<Value extends string> = Pick<ComponentProps<"select">, "aria-label"> & {
  /** Titles by value. */
  options: Record<Value, string>;
  value: NoInfer<Value>;
  onChange: (value: NoInfer<Value>) => void;
};

export const Select = <Value extends string>({ options, onChange, ...rest }: SelectProps<Value>) => (
  <select {...rest} onChange={({ currentTarget }) => onChange(currentTarget.value as Value)}>
    {Object.entries<string>(options).map(([value, title]) => (
      <option key={value} value={value}>
        {title}
      </option>
    ))}
  </select>
);

/** Options whose titles are their codes in words. */
export const worded = <Code extends string>(codes: readonly Code[]) =>
  Object.fromEntries(codes.map((code) => [code, words(code)])) as Record<Code, string>;

/** Options whose titles are their values. */
export const named = (values: string[]): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, value]));

import { Search } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";

/** The text as it stood when the typing last paused. */
export function useSettled(typed: string): string {
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), 150);
    return () => clearTimeout(timer);
  }, [typed]);
  return settled;
}

interface Props {
  label: string;
  placeholder: string;
  maxLength: number;
  onType: (trimmed: string) => void;
}

export const SearchField = ({ label, onType, ...rest }: Props) => (
  <label class="search-field">
    <Search />
    <input
      type="search"
      aria-label={label}
      {...rest}
      onInput={({ currentTarget }) => onType(currentTarget.value.trim())}
    />
  </label>
);

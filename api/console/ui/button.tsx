import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { toast } from "./toast.tsx";

type Props = Omit<ComponentProps<"button">, "icon" | "class"> & {
  kind?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
  class?: string;
};

export const Spinner = () => <LoaderCircle class="spin" />;

export const Button = ({ kind = "plain", icon: Icon, busy, children, class: more = "", ...rest }: Props) => (
  <button type="button" class={`button ${kind} ${more}`} {...rest} disabled={busy || rest.disabled}>
    {busy ? <Spinner /> : Icon && <Icon />}
    {children}
  </button>
);

export const IconButton = ({ label, class: more = "", ...rest }: Props & { label: string; icon: LucideIcon }) => (
  <Button kind="quiet" class={`square ${more}`} aria-label={label} title={label} {...rest} />
);

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    if (!isSecureContext) return toast("Browsers allow copying only over HTTPS.", { failed: true });
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return <IconButton label={copied ? "Copied" : label} icon={copied ? Check : Copy} onClick={copy} />;
}

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./Icon.tsx";
import { sentence } from "./text.ts";

export type Tone = "good" | "warn" | "bad" | "idle";

/** A state in a word and a colour. */
export interface Verdict {
  word: string;
  tone: Tone;
}

export function Badge({ word, tone }: Verdict) {
  return <span class={`badge ${tone}`}>{word}</span>;
}

/** Shows a message if there is one. */
export function Banner({ tone = "bad", message }: { tone?: Tone; message: string | undefined }) {
  return message ? <Callout tone={tone}>{sentence(message)}</Callout> : null;
}

/** A banner with more in it than a sentence. */
export function Callout({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`banner ${tone}`} role="alert">
      <Icon name={tone === "good" ? "check" : "alert"} />
      {children}
    </div>
  );
}

export function Brand() {
  return (
    <span class="brand">
      <Icon name="bolt" />
      <span>Mobile Storm</span>
    </span>
  );
}

export function IconButton(props: { icon: IconName; label: string; disabled?: boolean; onClick: () => void }) {
  const { icon, label, ...button } = props;
  return (
    <button type="button" class="button quiet" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <span class="muted small">{hint}</span>}
    </label>
  );
}

interface SwitchProps {
  label: string;
  on: boolean;
  onToggle: (on: boolean) => void;
}

/** A setting that takes effect at once. It shows what the appliance has, and not what was last asked for. */
export function Switch({ label, on, onToggle }: SwitchProps) {
  return (
    <button type="button" class="switch" role="switch" aria-checked={on} onClick={() => onToggle(!on)}>
      {label}
    </button>
  );
}

/** Text to take elsewhere. It is cut to one line unless it is to be shown whole. */
export function Copyable({ text, what, whole }: { text: string; what: string; whole?: boolean }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      // The browser refused, so leave the text ready to copy by hand.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  }

  return (
    <div class={whole ? "copyable whole" : "copyable"}>
      <code ref={code}>{text}</code>
      <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : `Copy ${what}`} onClick={copy} />
    </div>
  );
}

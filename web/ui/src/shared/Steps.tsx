import { Icon } from "./Icon.tsx";

export interface Step {
  label: string;
  state: "done" | "failed" | "pending";
}

const looks = {
  done: { tone: "good", icon: "check" },
  failed: { tone: "bad", icon: "close" },
  pending: { tone: "idle", icon: "minus" },
} as const;

/** A checklist that fills in as things happen. */
export function Steps({ steps }: { steps: Step[] }) {
  return (
    <ol class="steps" aria-live="polite">
      {steps.map(({ label, state }) => (
        <li key={label} class={looks[state].tone}>
          <Icon name={looks[state].icon} />
          {label}
          <span class="unseen">: {state}</span>
        </li>
      ))}
    </ol>
  );
}

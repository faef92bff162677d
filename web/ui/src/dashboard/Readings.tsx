import type { ComponentChildren } from "preact";

/** Labelled values in a row. Those that are empty, false or undefined are left out. */
export function Readings({ readings }: { readings: [label: string, value: ComponentChildren][] }) {
  return (
    <dl class="readings">
      {readings
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

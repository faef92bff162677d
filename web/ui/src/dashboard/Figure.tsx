import { rate } from "../shared/text.ts";
import { sparkline } from "./geometry.ts";

interface FigureProps {
  label: string;
  unit?: string;
  /** Oldest first. The last is the number shown. */
  values: number[];
  format?: (value: number) => string;
}

/** One entry of a description list: a number, its unit and its recent past. */
export function Figure({ label, unit, values, format = rate }: FigureProps) {
  const line = sparkline(values);
  return (
    <div class="figure">
      <dt>{label}</dt>
      <dd>
        <b>{format(values.at(-1) ?? 0)}</b> {unit}
        <svg class="sparkline" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          <polygon points={`0,100 ${line} 100,100`} />
          <polyline points={line} />
        </svg>
      </dd>
    </div>
  );
}

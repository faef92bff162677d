import { duration } from "../../shared/text.ts";
import { Plot, type Series } from "./Chart.tsx";
import { measures, unknown, type Line, type Report } from "./report.ts";

export const inView: Series = { label: "Average", ink: "main", filled: true, value: ({ faces }) => faces };

interface Props {
  report: Report;
  lines: Line[];
  /** Replaces a camera's name, where a heading already gives it. */
  wholePicture?: string;
  /** Words to go under a line's name. */
  note?: (line: Line) => string | undefined;
}

/** A row of figures for each camera and zone. */
export function LinesTable({ report, lines, wholePicture, note }: Props) {
  return (
    <table class="lines">
      <thead>
        <tr>
          <th scope="col">{wholePicture ? "Zone" : "Camera and zone"}</th>
          <th scope="col">Faces in view</th>
          {measures.map(({ label, hint }) => (
            <th key={label} scope="col" title={hint}>
              {label}
            </th>
          ))}
          <th scope="col">Analysed</th>
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={`${line.camera}/${line.zone}/${line.demo}`} class={line.zone ? "zone-line" : undefined}>
            <th scope="row">
              {line.zone || wholePicture || line.camera}
              <span class="muted small">{note?.(line)}</span>
            </th>
            <td>
              <Plot report={report} line={line} series={[inView]} />
            </td>
            {measures.map(({ label, text }) => (
              <td key={label} data-label={label}>
                {line.summary ? text(line.summary) : unknown}
              </td>
            ))}
            <td data-label="Analysed">{duration(line.summary?.analysed_seconds ?? 0)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

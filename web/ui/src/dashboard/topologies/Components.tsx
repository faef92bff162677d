import { rate } from "../../shared/text.ts";
import { milliseconds } from "./Diagram.tsx";
import type { Component } from "./types.ts";

const columns: [heading: string, cell: (component: Component) => string | number][] = [
  ["Tasks", ({ tasks }) => tasks],
  ["In", ({ spout, received }) => (spout ? "–" : `${rate(received)}/s`)],
  ["Out", ({ emitted }) => `${rate(emitted)}/s`],
  ["Latency", ({ latency_ms }) => milliseconds(latency_ms)],
  ["Capacity", ({ spout, capacity }) => (spout ? "–" : `${Math.round(100 * capacity)}%`)],
  ["Errors", ({ errors }) => errors],
  ["Replays", ({ spout, replays }) => (spout ? replays : "–")],
  ["Runs on", ({ home, nodes }) => (home ? "The appliance" : nodes.join(", ") || "No node yet")],
];

export function Components({ components }: { components: Component[] }) {
  return (
    <section class="card stack padded">
      <h2>Components</h2>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- A narrow table scrolls, by keyboard too. */}
      <div class="components small" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">Name</th>
              {columns.map(([heading]) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {components.map((component) => (
              <tr key={component.name}>
                <th scope="row">{component.name}</th>
                {columns.map(([heading, cell]) => (
                  <td key={heading}>{cell(component)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted small">Capacity is the share of its time that a bolt’s busiest task works. Near 100%, it needs more tasks.</p>
    </section>
  );
}

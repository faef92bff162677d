import { count, rate } from "../../shared/text.ts";
import { layOut } from "../geometry.ts";
import type { Topology } from "../types.ts";

const laneHeight = 36;
const captionHeight = 42;

/** Positions are percentages, so that the drawing stretches and its text does not. */
export function TopologyDiagram({ topology, open }: { topology: Topology; open: boolean }) {
  if (topology.components.length === 0) return null;
  const { components, edges, lanes } = layOut(topology);
  const baseline = (lanes + 1) * laneHeight;
  return (
    <details class="topology" open={open}>
      <summary class="small">Topology, in tuples per second</summary>
      <svg height={baseline + captionHeight}>
        {edges.map(({ from, to, grouping, rate: perSecond, x1, x2, lane }) => {
          const y = baseline - lane * laneHeight;
          const [start, middle, end] = [`${x1}%`, `${(x1 + x2) / 2}%`, `${x2}%`];
          return (
            <g key={`${from} ${to}`} class={perSecond > 0 ? "edge flowing" : "edge"}>
              <title>{`${from} to ${to}`}</title>
              <line x1={start} x2={start} y1={baseline} y2={y} />
              <line x1={start} x2={end} y1={y} y2={y} />
              <line x1={end} x2={end} y1={y} y2={baseline} />
              <svg x={middle} y={y}>
                <path d={x2 > x1 ? "M-3-4 4 0-3 4z" : "M3-4-4 0 3 4z"} />
                <text y={-21}>{grouping}</text>
                <text y={-8} class="strong">
                  {rate(perSecond)}/s
                </text>
              </svg>
            </g>
          );
        })}
        {components.map(({ name, tasks, failures, x }) => (
          <svg key={name} x={`${x}%`} y={baseline} class={failures > 0 ? "component failing" : "component"}>
            <circle r={6} />
            <text y={22} class="strong">
              {name}
            </text>
            <text y={36}>{failures > 0 ? count(failures, "failure") : count(tasks, "task")}</text>
          </svg>
        ))}
      </svg>
    </details>
  );
}

import { Badge, type Verdict } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { count, rate, sentence } from "../../shared/text.ts";
import { Figure } from "../Figure.tsx";
import { useHistory } from "../live.ts";
import { Readings } from "../Readings.tsx";
import type { Node } from "../types.ts";
import { NodeControls } from "./NodeControls.tsx";
import { groupTasks } from "./summaries.ts";

function nodeVerdict({ state, suspect, approved }: Node): Verdict {
  if (state === "lost") return { word: "Lost", tone: "bad" };
  if (!approved) return { word: "Needs approval", tone: "warn" };
  if (state === "paused") return { word: "Paused", tone: "idle" };
  if (suspect) return { word: "Not answering", tone: "warn" };
  return state === "busy" ? { word: "Busy", tone: "good" } : { word: "Free", tone: "idle" };
}

function kindOf({ appliance, kind }: Node): string {
  if (appliance) return "Appliance";
  return kind === "browser" ? "Browser" : "Native";
}

export function NodeCard({ cluster, node }: { cluster: string; node: Node }) {
  return (
    <article class="card padded node" aria-label={node.name}>
      <header class="stack tight">
        <div class="titled">
          <h3>{node.name}</h3>
          <Badge {...nodeVerdict(node)} />
        </div>
        <p class="kind muted small" title={`Node id: ${node.id}`}>
          <Icon name={node.kind === "browser" ? "phone" : "laptop"} />
          {kindOf(node)} · {count(node.executors, "executor")}
        </p>
      </header>
      {node.reason && <p class="small">{sentence(node.reason)}</p>}
      {node.state !== "lost" && <Health node={node} />}
      <NodeControls cluster={cluster} node={node} />
    </article>
  );
}

const measured = (value: number | null, unit: string) => value !== null && rate(value) + unit;

function Health({ node }: { node: Node }) {
  const history = useHistory(node);
  const readings: [label: string, value: string | false][] = [
    ["Decoder", node.decoder],
    ["Battery", node.battery !== null && `${Math.round(node.battery)}%${node.charging ? ", charging" : ""}`],
    ["Floor", node.battery !== null && node.battery_floor > 0 && `${node.battery_floor}%`],
    ["CPU", measured(node.cpu, "%")],
    ["Memory", measured(node.memory, "%")],
    ["Heat", measured(node.temperature, " °C")],
    ["Round trip", measured(node.rtt_ms, " ms")],
  ];
  return (
    <>
      <dl>
        <Figure
          label="Processed"
          unit={node.capacity_fps === null ? "fps" : `fps of a possible ${rate(node.capacity_fps)}`}
          values={history.map((past) => past.fps)}
        />
      </dl>
      <Readings readings={readings} />
      {node.tasks.length > 0 && (
        <ul class="tasks small" aria-label="Tasks">
          {groupTasks(node.tasks).map(({ components, cameras }) => (
            <li key={components}>
              <span class="muted">{components}</span>
              <p>
                {cameras.map((camera) => (
                  <bdi key={camera}>{camera}</bdi>
                ))}
              </p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

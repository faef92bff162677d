import { Badge, type Verdict } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { count, rate } from "../../shared/text.ts";
import { ConfirmButton } from "../Dialog.tsx";
import { Figure } from "../Figure.tsx";
import { change, useHistory } from "../live.ts";
import type { Node } from "../types.ts";
import { tasksByCamera } from "./summaries.ts";

function nodeVerdict({ state, suspect }: Node): Verdict {
  if (state === "lost") return { word: "Lost", tone: "bad" };
  if (suspect) return { word: "Not answering", tone: "warn" };
  return state === "busy" ? { word: "Busy", tone: "good" } : { word: "Free", tone: "idle" };
}

export function NodeCard({ cluster, node }: { cluster: string; node: Node }) {
  return (
    <article class="card stack padded node" aria-label={node.name}>
      <header>
        <div class="titled">
          <h3>{node.name}</h3>
          {(!node.appliance || node.state === "lost") && (
            <ConfirmButton
              icon="trash"
              iconOnly
              verb="Remove node"
              question={`Remove ${node.name}?`}
              consequence="Its work moves to the other nodes. To stop its owner from joining again, also renew the join link."
              action={() => change("DELETE", route`clusters/${cluster}/nodes/${node.id}`)}
            />
          )}
        </div>
        <p class="row muted small">
          <Badge {...nodeVerdict(node)} />
          {node.appliance ? "appliance" : node.kind} · {count(node.executors, "executor")}
        </p>
      </header>
      {node.state === "lost" ? (
        <p class="muted small">It comes back by itself once it is running and can reach the appliance.</p>
      ) : (
        <Health node={node} />
      )}
    </article>
  );
}

function Health({ node }: { node: Node }) {
  const history = useHistory(node);
  const readings: [label: string, value: number | null, unit: string][] = [
    ["CPU", node.cpu, "%"],
    ["Memory", node.memory, "%"],
    ["Battery", node.battery, "%"],
    ["Heat", node.temperature, " °C"],
    ["Round trip", node.rtt_ms, " ms"],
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
      <dl class="readings">
        {readings.map(
          ([label, value, unit]) =>
            value !== null && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>{rate(value) + unit}</dd>
              </div>
            ),
        )}
      </dl>
      <ul class="tasks small" aria-label="Tasks">
        {tasksByCamera(node.tasks).map(({ camera, components }) => (
          <li key={camera}>
            <bdi>{camera}</bdi> <span class="muted">{components}</span>
          </li>
        ))}
        {node.tasks.length === 0 && (
          <li class="muted">
            {node.state === "free" ? "No tasks: it is a spare." : "No tasks until there is a camera."}
          </li>
        )}
      </ul>
    </>
  );
}

import { Badge, Banner, type Verdict } from "../../shared/controls.tsx";
import type { Cluster, Load } from "../types.ts";

function loadVerdict({ state, advice }: Load): Verdict {
  if (state === "shedding") return { word: "Skipping video", tone: "bad" };
  if (state === "lean") return { word: "Scanning less", tone: "warn" };
  return advice ? { word: "Short of nodes", tone: "warn" } : { word: "Full service", tone: "good" };
}

/** How much of the busy nodes' time the cameras ask for, and what each camera gives up. */
export function LoadGauge({ load }: { load: Load }) {
  const verdict = loadVerdict(load);
  return (
    <div class={`gauge small ${verdict.tone}`}>
      <span class="muted">
        Load <b>{load.percent}%</b>
      </span>
      <progress max={100} value={load.percent} aria-hidden="true" />
      <Badge {...verdict} />
      {load.cameras.length > 0 && (
        <ul aria-label="What is given up">
          {load.cameras.map(({ name, shed_percent }) => (
            <li key={name}>
              <bdi>{name}</bdi>:{" "}
              <span class="muted">
                fewer scans{shed_percent > 0 && `, ${shed_percent}% of its video not analysed`}
              </span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** Says on every page what a cluster is giving up, and what would cure it. */
export function OverloadBanners({ clusters }: { clusters: Cluster[] }) {
  return (
    <>
      {clusters.map(({ id, name, load }) => (
        <Banner
          key={id}
          tone={loadVerdict(load).tone}
          message={load.advice && (clusters.length > 1 ? `Cluster ${name}: ${load.advice}` : load.advice)}
        />
      ))}
    </>
  );
}

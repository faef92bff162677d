import { Badge, Banner, Copyable, type Verdict } from "../../shared/controls.tsx";
import { clock } from "../../shared/text.ts";
import { topologyLink } from "../links.ts";
import { useLive } from "../live.ts";
import { Components } from "./Components.tsx";
import { Controls } from "./Controls.tsx";
import { Diagram } from "./Diagram.tsx";
import { Outputs } from "./Outputs.tsx";
import type { Graph } from "./types.ts";

const verdicts: Record<Graph["state"], Verdict> = {
  waiting: { word: "Waiting for nodes", tone: "warn" },
  running: { word: "Running", tone: "good" },
  paused: { word: "Paused", tone: "idle" },
  finished: { word: "Finished", tone: "good" },
  failed: { word: "Failed", tone: "bad" },
  elsewhere: { word: "On another appliance", tone: "idle" },
};

const kinds: Record<Graph["kind"], string> = { user: "Your own", camera: "A camera’s", job: "A job’s" };

export function TopologiesPage({ fragment }: { fragment: string }) {
  const { data } = useLive<Graph[]>("topologies");
  if (!data) return null;
  const graphs = data.toSorted((a, b) => Number(b.kind === "user") - Number(a.kind === "user"));
  const chosen = graphs.find(({ name }) => topologyLink(name) === fragment) ?? graphs[0];
  return (
    <>
      <header class="row">
        <h1>Topologies</h1>
        {graphs.length > 1 && (
          <nav class="segments subtitle" aria-label="Topologies">
            {graphs.map(({ name }) => (
              <a key={name} href={topologyLink(name)} aria-current={name === chosen?.name ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
        )}
      </header>
      {chosen && <Details key={chosen.name} graph={chosen} />}
      {!graphs.some(({ kind }) => kind === "user") && <GettingStarted />}
    </>
  );
}

function Details({ graph }: { graph: Graph }) {
  return (
    <>
      <article class="card stack padded" aria-label={graph.name}>
        <header class="row">
          <h2>{graph.name}</h2>
          <Badge {...verdicts[graph.state]} />
          <span class="muted small">{kinds[graph.kind]}</span>
          <Controls graph={graph} />
        </header>
        <Banner tone={verdicts[graph.state].tone} message={graph.error} />
        {graph.components.map(
          ({ name, last_error: last }) =>
            last && (
              <Banner
                key={name}
                message={`At ${clock(last.time)}, “${name}” failed on ${last.node || "the appliance"}: ${last.message}`}
              />
            ),
        )}
        <Diagram graph={graph} />
      </article>
      <Components components={graph.components} />
      {graph.kind === "user" && graph.state !== "elsewhere" && <Outputs graph={graph} />}
    </>
  );
}

function GettingStarted() {
  return (
    <section class="card stack tight padded">
      <h2>Run your own code on the nodes</h2>
      <p class="muted">Write spouts and bolts in Go, and the cluster runs them, on phones too. On the appliance:</p>
      <Copyable text="mobilestorm topology new hello && mobilestorm topology submit hello" what="the commands" whole />
    </section>
  );
}

import { count } from "../../shared/text.ts";
import type { Cluster, Node } from "../types.ts";
import { NodeCard } from "./NodeCard.tsx";

/** Guests close their tabs all evening. That is no fault, and must not bury the nodes that work. */
const hasGone = ({ kind, state }: Node) => kind === "browser" && state === "lost";

export function Nodes({ cluster: { id, nodes } }: { cluster: Cluster }) {
  const card = (node: Node) => <NodeCard key={node.id} cluster={id} node={node} />;
  const here = nodes.filter((node) => !hasGone(node));
  const gone = nodes.filter(hasGone);
  return (
    <section class="stack" aria-label="Nodes">
      {here.length > 0 ? (
        <div class="nodes">{here.map(card)}</div>
      ) : (
        <p class="card padded muted">This cluster has no nodes, so no faces are found. Scan the code above with a phone to add one.</p>
      )}
      {gone.length > 0 && (
        <details>
          <summary>{count(gone.length, "browser")} no longer connected</summary>
          <div class="stack">
            <p class="muted small">Each is forgotten after half an hour away, unless you have trusted or paused it.</p>
            <div class="nodes">{gone.map(card)}</div>
          </div>
        </details>
      )}
    </section>
  );
}

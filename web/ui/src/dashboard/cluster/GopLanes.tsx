import { count } from "../../shared/text.ts";
import type { Gop, Node } from "../types.ts";
import { lanesOf } from "./summaries.ts";

const columns = 60;

function outcome({ node, attempts }: Gop): string {
  if (!node) return "skipped";
  return attempts > 1 ? "replayed" : "processed";
}

/** A lane for each node and a column for each GOP, so that it reads without telling colours apart. */
export function GopLanes({ gops, nodes }: { gops: Gop[]; nodes: Node[] }) {
  const recent = gops.slice(-columns).toReversed();
  const lanes = lanesOf(recent, nodes);
  return (
    <section class="card stack padded">
      <header class="row">
        <h2>Who had each GOP</h2>
        <p class="legend push">
          <span class="processed">Processed</span>
          <span class="replayed">Replayed</span>
          <span class="skipped">Skipped</span>
        </p>
      </header>
      {recent.length === 0 ? (
        <p class="muted">
          Video is shared out a group of pictures (GOP) at a time. They appear here once a camera is live.
        </p>
      ) : (
        <dl class="lanes">
          {lanes.map(([lane, name]) => (
            <div key={lane}>
              <dt>{name || "Nobody"}</dt>
              <dd>
                <Lane node={lane} newestFirst={recent} />
                {count(recent.filter(({ node_id }) => node_id === lane).length, "GOP")}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}

function Lane({ node, newestFirst }: { node: string; newestFirst: Gop[] }) {
  return (
    <svg viewBox={`0 0 ${columns} 1`} preserveAspectRatio="none" aria-hidden="true">
      {newestFirst.map(
        (gop, age) =>
          gop.node_id === node && (
            <rect
              key={`${gop.number} ${gop.camera}`}
              class={outcome(gop)}
              x={columns - age - 0.9}
              width={0.8}
              height={1}
            >
              <title>{`${gop.camera}, GOP ${gop.number}: ${count(gop.frames, "frame")}, ${outcome(gop)}`}</title>
            </rect>
          ),
      )}
    </svg>
  );
}

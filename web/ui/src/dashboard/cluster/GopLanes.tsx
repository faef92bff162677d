import { count } from "../../shared/text.ts";
import type { Gop, Node } from "../types.ts";

const columns = 60;

function outcome({ node, attempts }: Gop): string {
  if (!node) return "skipped";
  return attempts > 1 ? "replayed" : "processed";
}

/** A lane for each node and a column for each GOP, so that it reads without telling colours apart. */
export function GopLanes({ gops, nodes }: { gops: Gop[]; nodes: Node[] }) {
  const recent = gops.slice(-columns).toReversed();
  const busy = nodes.filter(({ state }) => state === "busy").map(({ name }) => name);
  // The lane with no name holds the skipped ones.
  const lanes = [...new Set([...busy, ...recent.map(({ node }) => node)])].toSorted((a, b) => a.localeCompare(b));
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
          {lanes.map((lane) => (
            <div key={lane}>
              <dt>{lane || "Nobody"}</dt>
              <dd>
                <Lane node={lane} newestFirst={recent} />
                {count(recent.filter(({ node }) => node === lane).length, "GOP")}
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
          gop.node === node && (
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

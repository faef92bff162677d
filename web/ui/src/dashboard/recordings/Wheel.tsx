import type { Bucket, BucketState } from "./types.ts";

const states: Record<BucketState, string> = { idle: "Idle", filling: "Filling", waiting: "Write-waiting", dumping: "Dumping" };

/** The buckets that video waits in, on its way to a disk. */
export function Wheel({ buckets }: { buckets: Bucket[] }) {
  return (
    <section class="card padded stack">
      <h2>Water wheel</h2>
      <div class="wheel">
        <svg viewBox="-50 -50 100 100" aria-hidden="true">
          {buckets.map(({ state }, place) => (
            // oxlint-disable-next-line no-array-index-key -- A bucket keeps its place.
            <circle key={place} data-state={state} r="40" pathLength={buckets.length} stroke-dasharray={`0.8 ${buckets.length}`} stroke-dashoffset={-place} />
          ))}
        </svg>
        <dl>
          {Object.entries(states).map(([state, word]) => (
            <div key={state} data-state={state}>
              <dt>{word}</dt>
              <dd>{buckets.filter((bucket) => bucket.state === state).length}</dd>
            </div>
          ))}
        </dl>
      </div>
      <p class="muted small">Video waits in these buckets, in memory. It is lost only if the disks fall so far behind that none is idle.</p>
    </section>
  );
}

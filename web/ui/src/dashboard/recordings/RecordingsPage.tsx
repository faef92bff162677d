import { Icon } from "../../shared/Icon.tsx";
import { useLive } from "../live.ts";
import type { Camera, Cluster } from "../types.ts";
import { Disks } from "./Disks.tsx";
import { Replay } from "./Replay.tsx";
import { momentOf, replayLink } from "./spans.ts";
import { Switches } from "./Switches.tsx";
import type { Recorder } from "./types.ts";
import { Wheel } from "./Wheel.tsx";

export function RecordingsPage({ fragment, cameras, clusters }: { fragment: string; cameras: Camera[]; clusters: Cluster[] }) {
  const recorder = useLive<Recorder>("recorder").data;
  if (!recorder) return null;
  const kept = recorder.recordings.flatMap(({ camera, first, last }) =>
    first && last ? [{ camera, all: { from: Date.parse(first), to: Date.parse(last) } }] : [],
  );
  const linked = kept.find(({ camera }) => `${fragment}/`.startsWith(`${replayLink(camera)}/`));
  // A link to one camera's moment must not show another's.
  const chosen = linked ?? (momentOf(fragment) === undefined ? kept[0] : undefined);
  return (
    <>
      <header class="row">
        <h1>Recordings</h1>
        {kept.length > 0 && (
          <nav class="segments push" aria-label="Cameras">
            {kept.map(({ camera }) => (
              <a key={camera} href={replayLink(camera)} aria-current={camera === chosen?.camera ? "true" : undefined}>
                {camera}
              </a>
            ))}
          </nav>
        )}
      </header>
      <div class="recordings">
        {chosen ? (
          <Replay key={chosen.camera} {...chosen} linked={momentOf(fragment)} />
        ) : (
          <section class="card empty">
            <Icon name="file" />
            <h2>{kept.length > 0 ? "That camera has no recording" : "Nothing has been recorded"}</h2>
            <p class="muted">Recording is off until you turn it on for a camera. Only you can watch what is kept.</p>
          </section>
        )}
        <div class="stack">
          <Switches recorder={recorder} cameras={cameras} />
          <Disks disks={recorder.disks} clusters={clusters} />
          <Wheel buckets={recorder.buckets} />
        </div>
      </div>
    </>
  );
}

import { useState } from "preact/hooks";
import { Icon } from "../../shared/Icon.tsx";
import type { Camera, Cluster } from "../types.ts";
import { AddCameraDialog } from "./AddCameraDialog.tsx";
import { CameraCard } from "./CameraCard.tsx";
import { type Audience, ShareDialog } from "./ShareDialog.tsx";

export function CamerasPage({ cameras, clusters }: { cameras: Camera[]; clusters: Cluster[] }) {
  const [adding, setAdding] = useState(false);
  const [sharing, setSharing] = useState<{ name: string; audience: Audience }>();
  const shared = cameras.find(({ name }) => name === sharing?.name);
  const live = cameras.filter(({ state }) => state === "live").length;

  const addButton = (
    <button type="button" class="button primary" onClick={() => setAdding(true)}>
      <Icon name="plus" /> Add camera
    </button>
  );

  return (
    <>
      {cameras.length === 0 ? (
        <section class="card empty">
          <Icon name="camera" />
          <h1>No cameras yet</h1>
          <p class="muted">Any phone or laptop can be one. So can a network camera, OBS or a video file.</p>
          {addButton}
        </section>
      ) : (
        <>
          <header class="row">
            <h1>Cameras</h1>
            <span class="muted subtitle">
              {live} of {cameras.length} live
            </span>
            <span class="push">{addButton}</span>
          </header>
          <div class="cameras">
            {cameras.map((camera) => (
              <CameraCard
                key={camera.name}
                camera={camera}
                clusterName={clusters.length > 1 ? clusters.find(({ id }) => id === camera.cluster)?.name : undefined}
                onShare={(audience) => setSharing({ name: camera.name, audience })}
              />
            ))}
          </div>
        </>
      )}
      {adding && (
        <AddCameraDialog
          cameras={cameras}
          clusters={clusters}
          onAwaitsVideo={(name, audience) => setSharing({ name, audience })}
          onClose={() => setAdding(false)}
        />
      )}
      {sharing && shared && !adding && (
        <ShareDialog camera={shared} first={sharing.audience} onClose={() => setSharing(undefined)} />
      )}
    </>
  );
}

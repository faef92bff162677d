import { useState } from "preact/hooks";
import { Icon } from "../../shared/Icon.tsx";
import { rate } from "../../shared/text.ts";
import type { Camera, Cluster, Status } from "../types.ts";
import { AddCameraDialog } from "./AddCameraDialog.tsx";
import { CameraCard } from "./CameraCard.tsx";
import { NoticePage } from "./NoticePage.tsx";
import { type Audience, ShareDialog } from "./ShareDialog.tsx";

export function CamerasPage({ status, cameras, clusters }: { status: Status; cameras: Camera[]; clusters: Cluster[] }) {
  const [adding, setAdding] = useState(false);
  const [sharing, setSharing] = useState<{ name: string; audience: Audience }>();
  const [noticeOpen, setNoticeOpen] = useState(false);
  const shared = cameras.find(({ name }) => name === sharing?.name);
  const live = cameras.filter(({ state }) => state === "live").length;

  const addButton = (
    <button type="button" class="button primary" onClick={() => setAdding(true)}>
      <Icon name="plus" /> Add camera
    </button>
  );

  if (noticeOpen) return <NoticePage cameras={cameras} onClose={() => setNoticeOpen(false)} />;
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
              {live} of {cameras.length} live · {rate(status.outgoing_mbps)} of {rate(status.budget_mbps)} Mbit/s to viewers
            </span>
            <span class="row push">
              <button type="button" class="button" onClick={() => setNoticeOpen(true)}>
                <Icon name="print" /> Notice
              </button>
              {addButton}
            </span>
          </header>
          <div class="cameras">
            {cameras.map((camera) => (
              <CameraCard
                key={camera.name}
                camera={camera}
                clusterName={clusters.length > 1 ? clusters.find(({ id }) => id === camera.cluster)?.name : undefined}
                alone={cameras.length === 1}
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

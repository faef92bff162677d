import { useState } from "preact/hooks";
import { Badge, Banner, Copyable } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { ConfirmButton, Dialog } from "../Dialog.tsx";
import { onThisOrigin } from "../links.ts";
import { change } from "../live.ts";
import { QrCode } from "../QrCode.tsx";
import type { Camera } from "../types.ts";
import { cameraVerdict } from "./verdict.ts";

/** Whom a link is for. */
export type Audience = "viewer" | "player" | "device" | "encoder";

const tabs: [Audience, string][] = [
  ["viewer", "Viewers"],
  ["player", "OBS or VLC"],
  ["device", "Phone"],
  ["encoder", "Encoder"],
];

// Only loopback is served by plain HTTP, and there a sender needs no certificate.
const onLoopback = location.protocol === "http:";

function keyOf(audience: Audience) {
  return audience === "viewer" || audience === "player" ? "viewer" : "publish";
}

export function ShareDialog({ camera, first, onClose }: { camera: Camera; first: Audience; onClose: () => void }) {
  const [audience, setAudience] = useState(first);
  const key = keyOf(audience);
  const page = { viewer: camera.viewer_url, device: camera.camera_page_url, player: undefined, encoder: undefined }[audience];
  return (
    <Dialog title={camera.name} aside={<Badge {...cameraVerdict(camera)} />} onClose={onClose}>
      <div class="segments">
        {tabs
          .filter(([tab]) => camera.source === "push" || keyOf(tab) === "viewer")
          .map(([tab, label]) => (
            <button key={tab} type="button" aria-pressed={tab === audience} onClick={() => setAudience(tab)}>
              {label}
            </button>
          ))}
      </div>
      {audience === "viewer" && <p>Anyone with this link can watch this camera, and do nothing else.</p>}
      {audience === "device" && (
        <p>
          Scan this with a device on the same network and press <b>Start camera</b>. If its browser warns about the
          certificate, choose to continue.
        </p>
      )}
      {page?.startsWith("http:") && (
        <Banner
          tone="warn"
          message="Only this computer can open this link. For other devices, connect the appliance to a network and start it without a loopback --host."
        />
      )}
      {page && (
        <>
          <QrCode text={page} label="QR code of the link below" />
          <Copyable text={page} what="the link" />
        </>
      )}
      {audience === "player" && (
        <>
          <p>
            These have {camera.privacy ? "the blur" : "the boxes"} burned in, and cost the appliance an encoder while in use. Each
            holds the viewer key.
          </p>
          <Address label="RTSP, for OBS, VLC and screens" url={camera.rendered_rtsp_url} />
          <Address label="WHEP" url={camera.rendered_whep_url} />
          <Address label="JPEG snapshot" url={camera.snapshot_url} />
        </>
      )}
      {audience === "encoder" && (
        <>
          <p>Send a keyframe every second or two. H.264 without B-frames costs the least to show. Each address holds the publish key.</p>
          <Address label="RTSP, for FFmpeg and hardware encoders" url={camera.rtsp_publish_url} />
          {camera.whip_url?.startsWith("https:") && (
            <Address label="WHIP, for a sender that trusts this appliance’s certificate" url={camera.whip_url} />
          )}
          {onLoopback && camera.whip_url && camera.state !== "elsewhere" && (
            <Address label="WHIP, for OBS on this computer" url={onThisOrigin(camera.whip_url)} />
          )}
        </>
      )}
      <footer class="row">
        <ConfirmButton
          icon="renew"
          verb="Renew key"
          question={`Renew the ${key} key?`}
          consequence={`The present links stop working, and whoever is ${key === "viewer" ? "watching" : "sending"} with one is cut off.`}
          action={() => change("POST", route`cameras/${camera.name}/keys/${key}`)}
        />
        {page && (
          <a
            class="button push"
            href={camera.state === "elsewhere" ? page : onThisOrigin(page)}
            target="_blank"
            rel="noreferrer"
          >
            {audience === "viewer" ? "Watch here" : "Use this device"}
          </a>
        )}
      </footer>
    </Dialog>
  );
}

function Address({ label, url }: { label: string; url: string | undefined }) {
  if (!url) return null;
  return (
    <div class="field">
      <span>{label}</span>
      <Copyable text={url} what="the address" whole />
    </div>
  );
}

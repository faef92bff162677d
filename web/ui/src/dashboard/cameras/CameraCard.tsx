import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Badge, Banner, IconButton } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { Screen } from "../../shared/Screen.tsx";
import { count, rate, sentence } from "../../shared/text.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton } from "../Dialog.tsx";
import { Figure } from "../Figure.tsx";
import { onThisOrigin } from "../links.ts";
import { change, useHistory } from "../live.ts";
import type { Camera } from "../types.ts";
import { PrivacyDialog } from "./PrivacyDialog.tsx";
import { SettingsDialog } from "./SettingsDialog.tsx";
import type { Audience } from "./ShareDialog.tsx";
import { SmallestFace } from "./SmallestFace.tsx";
import { SignalFacts } from "./SignalFacts.tsx";
import { TopologyDiagram } from "./TopologyDiagram.tsx";
import { cameraVerdict } from "./verdict.ts";

interface Props {
  camera: Camera;
  clusterName?: string | undefined;
  /** The only camera has room to show everything. */
  alone: boolean;
  onShare: (audience: Audience) => void;
}

export function CameraCard({ camera, clusterName, alone, onShare }: Props) {
  const pausing = useAction();
  const [dialog, setDialog] = useState<"privacy" | "settings">();
  const path = route`cameras/${camera.name}`;
  return (
    <article class="card camera" aria-label={camera.name}>
      <Picture camera={camera} onShare={onShare} />
      <div class="stack padded">
        <header>
          <div class="titled">
            <h2>{camera.name}</h2>
            <IconButton icon="share" label="Share" disabled={!camera.viewer_url} onClick={() => onShare("viewer")} />
            <IconButton icon="shield" label="Privacy mode" onClick={() => setDialog("privacy")} />
            <IconButton icon="settings" label="Settings" onClick={() => setDialog("settings")} />
            <IconButton
              icon={camera.paused ? "play" : "pause"}
              label={camera.paused ? "Resume analysis" : "Pause analysis"}
              onClick={() => pausing.run(() => change("PATCH", path, { paused: !camera.paused }))}
            />
            <ConfirmButton
              icon="trash"
              iconOnly
              verb="Remove camera"
              question={`Remove ${camera.name}?`}
              consequence="Its viewers are cut off, and its links stop working for good."
              action={() => change("DELETE", path)}
            />
          </div>
          <p class="row muted small">
            <Badge {...cameraVerdict(camera)} />
            {camera.privacy && <Badge word="Faces blurred" tone="good" />}
            {camera.record && <Badge word="Recording" tone="warn" />}
            {facts(camera, clusterName).join(" · ")}
          </p>
        </header>
        <Banner message={pausing.error} />
        {camera.state === "live" && (
          <>
            <Banner tone="warn" message={camera.error} />
            {camera.privacy && !camera.trusted.enough && <Banner tone="warn" message={camera.trusted.summary} />}
            <Figures camera={camera} />
          </>
        )}
        <div class="stack tight camera-facts">
          {camera.state === "live" && <SmallestFace camera={camera} onChange={() => setDialog("settings")} />}
          <SignalFacts camera={camera} />
          {camera.url && (
            <p class="muted small">
              {camera.source === "file" ? "Loops " : "Pulls "}
              <code title={camera.url}>{camera.source === "file" ? camera.url.split("/").at(-1) : camera.url}</code>
            </p>
          )}
        </div>
        {camera.state === "live" && <TopologyDiagram topology={camera.topology} open={alone} />}
      </div>
      {dialog === "privacy" && <PrivacyDialog camera={camera} onClose={() => setDialog(undefined)} />}
      {dialog === "settings" && <SettingsDialog camera={camera} onClose={() => setDialog(undefined)} />}
    </article>
  );
}

function facts(camera: Camera, clusterName: string | undefined): string[] {
  const live = camera.state === "live";
  return [
    clusterName,
    live && count(camera.viewers, "viewer"),
    camera.low_rate_viewers > 0 && `${camera.low_rate_viewers} at the low rate`,
    camera.outgoing_mbps > 0 && `${rate(camera.outgoing_mbps)} Mbit/s out`,
    camera.sound && (live && !camera.sound_arriving ? "no sound is arriving" : "sound on"),
    !live && camera.paused && "analysis paused",
    camera.frames_skipped > 0 && `${count(camera.frames_skipped, "frame")} skipped`,
  ].filter((fact) => typeof fact === "string");
}

function Figures({ camera }: { camera: Camera }) {
  const history = useHistory(camera);
  return (
    <dl class="figures">
      <Figure label="Input" unit="fps" values={history.map((past) => past.input_fps)} />
      <Figure label="Processed" unit="fps" values={history.map((past) => past.fps)} />
      <Figure label="Latency" unit="ms" values={history.map((past) => past.latency_ms)} />
      <Figure label="Faces" values={history.map((past) => past.faces)} format={String} />
    </dl>
  );
}

/** The video, or in its place the reason that there is none and the next step. */
function Picture({ camera, onShare }: Pick<Props, "camera" | "onShare">) {
  switch (camera.state) {
    case "live":
      return <Screen whepUrl={onThisOrigin(camera.whep_url)} />;
    case "connecting":
      return <Blank headline="Connecting…" detail={camera.error} />;
    case "waiting":
      return (
        <Blank headline="Waiting for video" detail={camera.error ?? "Nothing is sending to this camera."}>
          <button type="button" class="button primary" onClick={() => onShare("device")}>
            Connect a device
          </button>
        </Blank>
      );
    case "failed":
      return (
        <Blank headline="No video" detail={camera.error}>
          <span class="small">Mobile Storm keeps trying by itself.</span>
        </Blank>
      );
    case "elsewhere":
      return (
        <Blank headline="On another appliance" detail={camera.error ?? "Its video and figures stay with its home."}>
          {camera.home_url && (
            <a class="button primary" href={camera.home_url}>
              Open its home
            </a>
          )}
        </Blank>
      );
  }
}

function Blank(props: { headline: string; detail: string | undefined; children?: ComponentChildren }) {
  return (
    <div class="screen">
      <div class="screen-message">
        <b>{props.headline}</b>
        {props.detail && <span>{sentence(props.detail)}</span>}
        {props.children}
      </div>
    </div>
  );
}

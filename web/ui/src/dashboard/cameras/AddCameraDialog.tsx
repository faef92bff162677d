import { useState } from "preact/hooks";
import { Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Camera, Cluster } from "../types.ts";
import { cameraConfig, suggestName } from "./form.ts";
import { Check, SettingsFields } from "./SettingsDialog.tsx";
import type { Audience } from "./ShareDialog.tsx";

const sources = [
  { kind: "device", icon: "phone", title: "Phone or laptop", hint: "Scan a QR code" },
  { kind: "pull", icon: "camera", title: "Network camera", hint: "Pull its RTSP stream" },
  { kind: "encoder", icon: "signal", title: "OBS or encoder", hint: "Push by RTSP or WHIP" },
  { kind: "file", icon: "file", title: "Video file", hint: "Play it in a loop" },
] as const;

const verbatim = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

interface Props {
  cameras: Camera[];
  clusters: Cluster[];
  /** Called for a new camera that somebody must now send to. */
  onAwaitsVideo: (name: string, sender: Audience) => void;
  onClose: () => void;
}

export function AddCameraDialog({ cameras, clusters, onAwaitsVideo, onClose }: Props) {
  const [kind, setKind] = useState<(typeof sources)[number]["kind"]>("device");
  const [suggestion] = useState(() => suggestName(cameras.map(({ name }) => name)));
  const [cluster, setCluster] = useState("default");

  async function add(form: FormData) {
    const config = cameraConfig(form);
    const body = { ...config, name: config.name ?? suggestion };
    const { name } = await change<Camera>("POST", route`clusters/${cluster}/cameras`, body);
    if (kind === "device" || kind === "encoder") onAwaitsVideo(name, kind);
  }

  return (
    <FormDialog title="Add a camera" verb="Add camera" onSubmit={add} onClose={onClose}>
      <fieldset class="tiles" aria-label="Kind of camera">
        {sources.map((source) => (
          <label key={source.kind}>
            <input
              type="radio"
              name="kind"
              value={source.kind}
              checked={kind === source.kind}
              data-first-focus={kind === source.kind || undefined}
              onChange={() => setKind(source.kind)}
            />
            <Icon name={source.icon} />
            <b>{source.title}</b>
            <span class="muted small">{source.hint}</span>
          </label>
        ))}
      </fieldset>
      <Field label="Name">
        <input name="name" placeholder={suggestion} autocomplete="off" />
      </Field>
      {kind === "pull" && <PullFields />}
      {kind === "file" && (
        <Field label="Path of the file" hint="On the appliance, not on the device that shows this page.">
          <input name="url" required pattern=".*\S.*" placeholder="/videos/rehearsal.mp4" {...verbatim} />
        </Field>
      )}
      {clusters.length > 1 && (
        <Field label="Cluster" hint="Only this cluster’s nodes will see the video.">
          <select value={cluster} onChange={(event) => setCluster(event.currentTarget.value)}>
            {clusters.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      )}
      <Check name="privacy" label="Privacy mode: blur faces from the start" on={false} />
      <details>
        <summary>Sound and analysis</summary>
        <SettingsFields />
      </details>
    </FormDialog>
  );
}

function PullFields() {
  return (
    <>
      <Field label="RTSP address" hint="The camera’s manual or settings page gives it.">
        <input
          name="url"
          required
          pattern="\s*[Rr][Tt][Ss][Pp][Ss]?://.+"
          title="An address that starts with rtsp:// or rtsps://"
          placeholder="rtsp://192.168.1.64:554/stream1"
          {...verbatim}
        />
      </Field>
      <div class="pair">
        <Field label="Username">
          <input name="username" {...verbatim} />
        </Field>
        <Field label="Password">
          {/* "new-password" stops a browser from filling in the operator token. */}
          <input name="password" type="password" autocomplete="new-password" />
        </Field>
      </div>
    </>
  );
}

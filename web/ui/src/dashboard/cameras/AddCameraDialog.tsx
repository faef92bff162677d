import { useRef, useState } from "preact/hooks";
import { Banner, Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Camera, Cluster } from "../types.ts";
import { cameraConfig, suggestName, verbatim } from "./form.ts";
import { Preview } from "./Preview.tsx";
import { PullFields } from "./PullFields.tsx";
import { Check, SettingsFields } from "./SettingsDialog.tsx";
import type { Audience } from "./ShareDialog.tsx";
import { useCameraTest } from "./useCameraTest.ts";

const sources = [
  { kind: "device", icon: "phone", title: "Phone or laptop", hint: "Scan a QR code" },
  { kind: "pull", icon: "camera", title: "Network camera", hint: "Pull its RTSP stream" },
  { kind: "encoder", icon: "signal", title: "OBS or encoder", hint: "Push by RTSP or WHIP" },
  { kind: "file", icon: "file", title: "Video file", hint: "Play it in a loop" },
] as const;

interface Props {
  cameras: Camera[];
  clusters: Cluster[];
  /** Called for a new camera that somebody must now send to. */
  onAwaitsVideo: (name: string, sender: Audience) => void;
  onClose: () => void;
}

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "center" });
}

export function AddCameraDialog({ cameras, clusters, onAwaitsVideo, onClose }: Props) {
  const [kind, setKind] = useState<(typeof sources)[number]["kind"]>("device");
  const [suggestion] = useState(() => suggestName(cameras.map(({ name }) => name)));
  const [cluster, setCluster] = useState("default");
  const fields = useRef<HTMLFieldSetElement>(null);
  const test = useCameraTest();
  const testable = kind === "pull" || kind === "file";

  function testNow() {
    const form = fields.current?.form;
    if (form?.reportValidity()) test.run(new FormData(form));
  }

  async function add(form: FormData) {
    const config = cameraConfig(form);
    const body = { ...config, name: config.name ?? suggestion };
    const { name } = await change<Camera>("POST", route`clusters/${cluster}/cameras`, body);
    if (kind === "device" || kind === "encoder") onAwaitsVideo(name, kind);
  }

  const verb = !testable || test.result ? "Add camera" : test.error ? "Add anyway" : "Test camera";
  return (
    <FormDialog
      title="Add a camera"
      verb={test.busy ? "Testing…" : verb}
      // A source is added only once the operator has seen what it gives.
      onEarlySubmit={testable && !test.result && !test.error ? testNow : undefined}
      onInput={test.noteEdit}
      onSubmit={add}
      onClose={onClose}
    >
      <fieldset ref={fields} class="tiles" aria-label="Kind of camera">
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
      {kind === "pull" && <PullFields onChosen={testNow} />}
      {kind === "file" && (
        <Field label="Path of the file" hint="On the appliance, not on the device that shows this page.">
          <input name="url" required pattern=".*\S.*" placeholder="/videos/rehearsal.mp4" {...verbatim} />
        </Field>
      )}
      {test.result && <Preview test={test.result} />}
      {test.error && (
        <div class="stack" ref={reveal}>
          <Banner message={test.error} />
          <button type="button" class="button" onClick={testNow}>
            Test again
          </button>
        </div>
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

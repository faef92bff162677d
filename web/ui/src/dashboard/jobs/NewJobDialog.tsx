import { useState } from "preact/hooks";
import { Field, Switch } from "../../shared/controls.tsx";
import { count } from "../../shared/text.ts";
import { FormDialog } from "../Dialog.tsx";
import type { Cluster } from "../types.ts";
import type { Uploads } from "./useUploads.ts";

interface Props {
  files: File[];
  clusters: Cluster[];
  start: Uploads["start"];
  onClose: () => void;
}

export function NewJobDialog({ files, clusters, start, onClose }: Props) {
  const [cluster, setCluster] = useState("default");
  const [trustedOnly, setTrustedOnly] = useState(false);
  const [attributes, setAttributes] = useState(true);

  async function submit(form: FormData) {
    const [minutes, minFace] = [Number(form.get("minutes")), Number(form.get("min_face_percent"))];
    const settings = {
      mode: String(form.get("mode")),
      attributes: String(attributes),
      trusted_only: String(trustedOnly),
      ...(minutes && { deadline: `${minutes}m` }),
      ...(minFace && { min_face: String(minFace / 100) }),
    };
    for (const file of files) start(file, cluster, settings);
  }

  const subject = files.length === 1 ? files[0]?.name : count(files.length, "recording");
  return (
    <FormDialog title={`Analyse ${subject}`} verb="Start" onSubmit={submit} onClose={onClose}>
      <Field label="Deadline, minutes after the upload" hint="Optional. The job with the least time to spare goes first.">
        <input name="minutes" type="number" min="0.1" max="43200" step="any" placeholder="None" data-first-focus />
      </Field>
      {clusters.length > 1 && (
        <Field label="Cluster">
          <select value={cluster} onChange={(event) => setCluster(event.currentTarget.value)}>
            {clusters.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      )}
      <div>
        <Switch label="Only on trusted nodes" on={trustedOnly} onToggle={setTrustedOnly} />
        <p class="muted small">A node sees the part of the recording that it works on.</p>
      </div>
      <details>
        <summary>Analysis settings</summary>
        <div class="pair">
          <Field label="Mode">
            <select name="mode">
              <option value="video">Video: scan and track</option>
              <option value="static">Static: scan every frame</option>
            </select>
          </Field>
          <Field label="Smallest face, %" hint="Of the picture’s shorter side.">
            <input name="min_face_percent" type="number" min="1" max="100" step="any" placeholder="Automatic" />
          </Field>
        </div>
        <Switch label="Measure pose, smile and eyes" on={attributes} onToggle={setAttributes} />
      </details>
    </FormDialog>
  );
}

import { useState } from "preact/hooks";
import { Field } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Camera } from "../types.ts";
import { cameraSettings } from "./form.ts";

export function SettingsDialog({ camera, onClose }: { camera: Camera; onClose: () => void }) {
  const [opened] = useState(camera);
  // A blank means the default, which the API knows as zero.
  const save = (form: FormData) => {
    const { min_face = 0, max_delay = 0, priority = 0, lookahead = 0.5, ...rest } = cameraSettings(form);
    return change("PATCH", route`cameras/${camera.name}`, { min_face, max_delay, priority, lookahead, ...rest });
  };
  return (
    <FormDialog title={`Settings of ${camera.name}`} verb="Save" onSubmit={save} onClose={onClose}>
      <SettingsFields camera={opened} />
    </FormDialog>
  );
}

/** The settings of a camera, or the defaults for a new one. */
export function SettingsFields({ camera }: { camera?: Camera }) {
  const percent = camera?.min_face && Number((camera.min_face * 100).toPrecision(6));
  return (
    <div class="stack">
      <Check name="sound" label="Pass sound on to viewers" on={camera?.sound ?? false} />
      <Check name="attributes" label="Read smiles, eyes and head pose" on={camera?.attributes ?? true} />
      <div class="pair">
        <Field label="Mode" hint="Scanning every frame takes several times the work.">
          <select name="mode">
            <option value="video">Video: scan and track</option>
            <option value="static" selected={camera?.mode === "static"}>
              Static: scan every frame
            </option>
          </select>
        </Field>
        <Field label="Smallest face, %" hint="Of the picture’s shorter side. Lower it for crowds.">
          <input name="min_face_percent" type="number" step="any" placeholder="Automatic" defaultValue={percent} />
        </Field>
        <Field label="Look-ahead, seconds" hint="0 gives results sooner, for more work.">
          <input name="lookahead" type="number" step="any" placeholder="0.5" defaultValue={camera?.lookahead} />
        </Field>
        <Field label="Longest delay, seconds" hint="How far viewers may fall behind for slow nodes.">
          <input name="max_delay" type="number" step="any" placeholder="5" defaultValue={camera?.max_delay} />
        </Field>
        <Field label="Priority, 1 to 10" hint="Its weight when the nodes cannot analyse every camera.">
          <input name="priority" type="number" min="1" max="10" placeholder="1" defaultValue={camera?.priority} />
        </Field>
      </div>
    </div>
  );
}

export function Check({ name, label, on }: { name: string; label: string; on: boolean }) {
  return (
    <label class="check">
      <input type="checkbox" name={name} defaultChecked={on} /> {label}
    </label>
  );
}

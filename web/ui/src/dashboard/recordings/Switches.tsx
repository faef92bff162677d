import { useState } from "preact/hooks";
import { Banner, Field, Switch } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Camera } from "../types.ts";
import { byteSize, hours } from "./spans.ts";
import type { Recorder, Recording } from "./types.ts";

/** Which cameras are recorded, and for how long that is kept. */
export function Switches({ recorder, cameras }: { recorder: Recorder; cameras: Camera[] }) {
  const { error, run } = useAction();
  const [limiting, setLimiting] = useState(false);
  const limits = [recorder.max_age_hours && `for ${recorder.max_age_hours} hours`, recorder.max_gb && `up to ${recorder.max_gb} GB`].filter(Boolean);
  return (
    <section class="card padded stack">
      <header>
        <h2>Cameras</h2>
        <p class="muted">
          {recorder.hours_left !== null && <b>{hours(recorder.hours_left)} of disk left · </b>}
          Room for {byteSize(recorder.room_bytes)}
        </p>
      </header>
      {recorder.recordings.map((recording) => {
        const { camera: name, on, bytes } = recording;
        const camera = cameras.find((other) => other.name === name && other.state !== "elsewhere");
        const toggle = (record: boolean) => run(() => change("PATCH", route`cameras/${name}`, { record }));
        return (
          <div key={name} class="titled">
            <div>
              {camera ? <Switch label={`Record ${name}`} on={on} onToggle={toggle} /> : <b>{name}</b>}
              <p class="muted small">{describe(recording, camera)}</p>
            </div>
            {bytes > 0 && (
              <ConfirmButton
                icon="trash"
                verb="Delete all"
                iconOnly
                question={`Delete all the video of ${name}?`}
                consequence="This cannot be undone. A storage node that is away deletes its part when it comes back."
                action={() => change("DELETE", route`recordings/${name}`)}
              />
            )}
          </div>
        );
      })}
      <Banner message={error} />
      <footer class="row">
        <span class="muted small">Kept {limits.join(" and ") || "until you delete them"}</span>
        <button type="button" class="button push" onClick={() => setLimiting(true)}>
          Set limits
        </button>
      </footer>
      {limiting && <LimitsDialog recorder={recorder} onClose={() => setLimiting(false)} />}
    </section>
  );
}

function describe({ on, bytes, hours_left }: Recording, camera: Camera | undefined): string {
  return [
    bytes > 0 && byteSize(bytes),
    !camera && "No longer a camera here",
    camera?.privacy && "Blurred video only",
    on && camera?.state !== "live" && "Waiting for video",
    !on && hours_left !== null && `The disks would last ${hours(hours_left)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function save(form: FormData) {
  return change("PATCH", "recorder", { max_age_hours: Number(form.get("hours")), max_gb: Number(form.get("gb")) });
}

function LimitsDialog({ recorder, onClose }: { recorder: Recorder; onClose: () => void }) {
  return (
    <FormDialog title="Limits on recordings" verb="Save" onSubmit={save} onClose={onClose}>
      <div class="pair">
        <Field label="Age, hours">
          <input name="hours" type="number" min="0" step="any" placeholder="No limit" defaultValue={recorder.max_age_hours || ""} />
        </Field>
        <Field label="Size, GB">
          <input name="gb" type="number" min="0" step="any" placeholder="No limit" defaultValue={recorder.max_gb || ""} />
        </Field>
      </div>
      <p>What is beyond a limit is deleted at once, oldest first. Without a limit, recording stops when the disks are full.</p>
    </FormDialog>
  );
}

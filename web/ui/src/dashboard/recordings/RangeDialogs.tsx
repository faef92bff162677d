import { useState } from "preact/hooks";
import { failure } from "../../media/session.ts";
import { Field } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import { localInput, rangeQuery } from "./spans.ts";
import type { Span } from "./types.ts";

interface RangeProps {
  camera: string;
  range: Span;
  onClose: () => void;
}

function RangeFields({ range }: { range: Span }) {
  const [{ from, to }] = useState(range); // The recording grows while the dialog is open.
  return (
    <div class="stack">
      <Field label="From">
        <input name="from" type="datetime-local" step="1" required defaultValue={localInput(from)} />
      </Field>
      <Field label="To">
        <input name="to" type="datetime-local" step="1" required defaultValue={localInput(Math.ceil(to / 1000) * 1000)} />
      </Field>
    </div>
  );
}

function queryOf(form: FormData): string {
  const end = (name: string) => new Date(form.get(name) as string).getTime();
  return rangeQuery({ from: end("from"), to: end("to") });
}

export function ExportDialog({ camera, range, onClose }: RangeProps) {
  async function download(form: FormData) {
    const href = `${route`/api/v1/recordings/${camera}/export`}?${queryOf(form)}&style=${form.get("style") as string}`;
    // A download that is refused does not say why, so it is tried first.
    const trial = await fetch(href);
    if (!trial.ok) throw await failure(trial);
    await trial.body?.cancel();
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }
  return (
    <FormDialog title={`Export ${camera}`} verb="Export" onSubmit={download} onClose={onClose}>
      <RangeFields range={range} />
      <Field label="Video" hint="Marking and blurring take a while. Watch a blurred export before you publish it: a face can be missed.">
        <select name="style">
          <option value="plain">Plain: as it was recorded</option>
          <option value="marked">Marked: with the boxes burned in</option>
          <option value="blurred">Blurred: analysed again, with faces hidden</option>
        </select>
      </Field>
    </FormDialog>
  );
}

export function DeleteDialog({ camera, range, onDeleted, onClose }: RangeProps & { onDeleted: () => void }) {
  const erase = (form: FormData) => change("DELETE", `${route`recordings/${camera}`}?${queryOf(form)}`).then(onDeleted);
  return (
    <FormDialog title={`Delete video of ${camera}`} verb="Delete" danger onSubmit={erase} onClose={onClose}>
      <RangeFields range={range} />
      <p>This cannot be undone. A storage node that is away deletes its part when it comes back.</p>
    </FormDialog>
  );
}

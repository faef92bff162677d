import { useState } from "preact/hooks";
import { Field } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { AreaEditor } from "../cameras/AreaEditor.tsx";
import { FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Area, Camera } from "../types.ts";

export function ZonesDialog({ camera, onClose }: { camera: Camera; onClose: () => void }) {
  const [zones, setZones] = useState(() => camera.zones.map(({ name, area, limit = 0 }) => ({ name, area, limit })));
  function freeName(number = 1): string {
    return zones.some(({ name }) => name === `Zone ${number}`) ? freeName(number + 1) : `Zone ${number}`;
  }
  // An area that the editor has moved keeps its place in the list, and all others keep their identity.
  const redraw = (areas: Area[]) =>
    setZones(
      areas.map((area, i) => ({ ...(zones.find((zone) => zone.area === area) ?? zones[i] ?? { name: freeName(), limit: 0 }), area })),
    );
  const save = () => change("PUT", route`cameras/${camera.name}/zones`, { zones });
  return (
    <FormDialog title={`Zones of ${camera.name}`} verb="Save zones" onSubmit={save} onClose={onClose}>
      <AreaEditor
        camera={camera}
        hint="Drag over a part of the picture to count it by itself."
        areas={zones.map(({ area }) => area)}
        names={zones.map(({ name }) => name)}
        onChange={redraw}
      />
      {zones.map((zone, i) => (
        <div key={i} class="zone-fields">
          <Field label={`Name of area ${i + 1}`}>
            <input
              name="zone"
              required
              maxLength={64}
              value={zone.name}
              onInput={({ currentTarget }) => setZones(zones.with(i, { ...zone, name: currentTarget.value }))}
            />
          </Field>
          <Field label="Alert over, faces">
            <input
              name="limit"
              type="number"
              min="1"
              placeholder="No limit"
              value={zone.limit || ""}
              onInput={({ currentTarget }) => setZones(zones.with(i, { ...zone, limit: Number(currentTarget.value) }))}
            />
          </Field>
        </div>
      ))}
    </FormDialog>
  );
}

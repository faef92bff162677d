import { useState } from "preact/hooks";
import { Banner } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { count } from "../../shared/text.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Camera } from "../types.ts";
import { AreaEditor } from "./AreaEditor.tsx";

/** Says what privacy mode will cost before it is turned on, and takes its areas. */
export function PrivacyDialog({ camera, onClose }: { camera: Camera; onClose: () => void }) {
  const [areas, setAreas] = useState(camera.areas);
  const path = route`cameras/${camera.name}`;
  return (
    <FormDialog
      title={`Privacy mode for ${camera.name}`}
      verb={camera.privacy ? "Save areas" : "Turn privacy on"}
      onSubmit={() => change("PATCH", path, { privacy: true, areas })}
      onClose={onClose}
    >
      <p>
        Faces are blurred in everything that is shown, and only trusted nodes get the clear video.
        {!camera.privacy && camera.viewers > 0 && ` ${count(camera.viewers, "viewer")} will be cut off, and come back blurred.`}
      </p>
      <Banner tone={camera.trusted.enough ? "good" : "warn"} message={camera.trusted.summary} />
      <AreaEditor
        camera={camera}
        hint="Drag over anything else to hide, such as a window or a screen."
        areas={areas}
        onChange={setAreas}
      />
      {camera.privacy && (
        <p>
          <ConfirmButton
            icon="shield"
            verb="Turn privacy off"
            question="Show faces again?"
            consequence="Everybody who has a viewer link will see this camera in the clear, and any node may analyse it."
            action={() => change("PATCH", path, { privacy: false }).then(onClose)}
          />
        </p>
      )}
    </FormDialog>
  );
}

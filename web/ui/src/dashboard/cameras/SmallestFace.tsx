import type { Camera } from "../types.ts";

/** The size from which faces are found, what it costs, and the way to override it. */
export function SmallestFace({ camera, onChange }: { camera: Camera; onChange: () => void }) {
  const { min_face_in_use: share, scan_cost: cost = 1, width, height } = camera;
  if (!share || !width || !height) return null;
  return (
    <p class="row muted small smallest-face">
      <span>
        Finds faces from <b>{Math.round(share * Math.min(width, height))} px</b> ({Number((share * 100).toFixed(1))}%,{" "}
        {camera.min_face ? "as set" : "automatic"})
        {cost !== 1 && <b> · each scan takes {cost}× the usual work</b>}
      </span>
      <button type="button" class="button quiet" aria-label="Change the smallest face" onClick={onChange}>
        Change
      </button>
    </p>
  );
}

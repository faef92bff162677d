import type { TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { onThisOrigin } from "../links.ts";
import type { Area, Camera } from "../types.ts";
import { areaBetween, nudged, type Point } from "./areas.ts";

const step = 0.02;
const arrows: Record<string, Point> = {
  ArrowLeft: [-step, 0],
  ArrowRight: [step, 0],
  ArrowUp: [0, -step],
  ArrowDown: [0, step],
};

interface Props {
  camera: Camera;
  /** Says what an area is for. */
  hint: string;
  areas: Area[];
  /** Areas that have names show them, and are not blurred. */
  names?: string[];
  onChange: (areas: Area[]) => void;
}

/** Draws areas on a picture from the camera, by pointer or by keyboard. */
export function AreaEditor({ camera, hint, areas, names, onChange }: Props) {
  // A browser shows again a picture that it already has, if the address is the same.
  const [openedAt] = useState(Date.now);
  const picture = camera.state === "live" && `${onThisOrigin(camera.snapshot_url)}&at=${openedAt}`;
  const [drag, setDrag] = useState<[Point, Point]>();
  const drawn = drag && areaBetween(...drag);

  function begin(event: TargetedPointerEvent<HTMLElement>) {
    if ((event.target as Element).closest("button")) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag([pointOf(event), pointOf(event)]);
  }
  function finish(event: TargetedPointerEvent<HTMLElement>) {
    const area = drag && areaBetween(drag[0], pointOf(event));
    if (area) onChange([...areas, area]);
    setDrag(undefined);
  }
  function press(event: KeyboardEvent, area: Area, index: number) {
    const arrow = arrows[event.key];
    if (!arrow) return;
    event.preventDefault();
    onChange(areas.with(index, nudged(area, arrow, event.shiftKey)));
  }

  return (
    <div class="stack tight">
      <div
        class={names ? "area-editor named" : "area-editor"}
        onPointerDown={begin}
        onPointerMove={(event) => drag && setDrag([drag[0], pointOf(event)])}
        onPointerUp={finish}
        onPointerCancel={() => setDrag(undefined)}
      >
        {picture ? <img src={picture} alt="The camera’s view" draggable={false} /> : <p>The camera has no picture now.</p>}
        {areas.map((area, index) => (
          <div key={index} class="area" style={placed(area)} role="presentation" onKeyDown={(event) => press(event, area, index)}>
            {names && <span>{names[index]}</span>}
            <IconButton icon="close" label={`Remove area ${index + 1}`} onClick={() => onChange(areas.toSpliced(index, 1))} />
          </div>
        ))}
        {drawn && <div class="area" style={placed(drawn)} />}
      </div>
      <p class="row">
        <span class="muted small area-hint">{hint} With an area in focus, arrows move it and Shift resizes.</span>
        <button type="button" class="button" onClick={() => onChange([...areas, [0.4, 0.4, 0.2, 0.2]])}>
          <Icon name="plus" /> Add area
        </button>
      </p>
    </div>
  );
}

function pointOf({ currentTarget, clientX, clientY }: TargetedPointerEvent<HTMLElement>): Point {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

function placed([x, y, width, height]: Area) {
  return { left: `${x * 100}%`, top: `${y * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` };
}

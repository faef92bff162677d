import type { TargetedPointerEvent } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import type { Area } from "../types.ts";
import { areaBetween, nudged, type Point } from "./areas.ts";

const step = 0.02;
const arrows: Record<string, Point> = {
  ArrowLeft: [-step, 0],
  ArrowRight: [step, 0],
  ArrowUp: [0, -step],
  ArrowDown: [0, step],
};

interface Props {
  /** A picture from the camera, if it has one. */
  picture: string | undefined;
  areas: Area[];
  onChange: (areas: Area[]) => void;
}

/** Draws the areas to blur on a picture from the camera, by pointer or by keyboard. */
export function AreaEditor({ picture, areas, onChange }: Props) {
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
        class="area-editor"
        onPointerDown={begin}
        onPointerMove={(event) => drag && setDrag([drag[0], pointOf(event)])}
        onPointerUp={finish}
        onPointerCancel={() => setDrag(undefined)}
      >
        {picture ? <img src={picture} alt="The camera’s view" draggable={false} /> : <p>The camera has no picture now.</p>}
        {areas.map((area, index) => (
          <div key={index} class="area" style={placed(area)} role="presentation" onKeyDown={(event) => press(event, area, index)}>
            <IconButton icon="close" label={`Remove area ${index + 1}`} onClick={() => onChange(areas.toSpliced(index, 1))} />
          </div>
        ))}
        {drawn && <div class="area" style={placed(drawn)} />}
      </div>
      <p class="row">
        <span class="muted small area-hint">
          Drag over anything else to hide, such as a window or a screen. With an area in focus, arrows move it and Shift resizes.
        </span>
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

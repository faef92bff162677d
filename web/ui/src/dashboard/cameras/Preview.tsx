import { useEffect, useRef } from "preact/hooks";
import { Badge } from "../../shared/controls.tsx";
import { describeFormat, type Format } from "./signal.ts";

/** The API's CameraTest. */
export interface CameraTest extends Format {
  preview?: string;
}

/** The picture goes on a canvas, since the page's policy allows images only from the appliance's own addresses. */
export function Preview({ test }: { test: CameraTest }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const figure = useRef<HTMLElement>(null);
  useEffect(() => {
    void draw(canvas.current, test.preview).then(() => figure.current?.scrollIntoView({ block: "center" }));
  }, [test]);
  return (
    <figure ref={figure} class="preview">
      {test.preview && <canvas ref={canvas} aria-label="The camera’s picture" />}
      <figcaption class="row muted small">
        <output>
          <Badge word="It works" tone="good" />
        </output>
        {describeFormat(test)}
      </figcaption>
    </figure>
  );
}

async function draw(canvas: HTMLCanvasElement | null, base64: string | undefined) {
  if (!canvas || !base64) return;
  const jpeg = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([jpeg]));
  canvas.width = picture.width;
  canvas.height = picture.height;
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
}

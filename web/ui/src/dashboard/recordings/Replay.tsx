import { useEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { clock, sentence } from "../../shared/text.ts";
import { useLive } from "../live.ts";
import { DeleteDialog, ExportDialog } from "./RangeDialogs.tsx";
import { Replayer, type ReplayStatus } from "./replayer.ts";
import { rangeQuery, zoom } from "./spans.ts";
import { Timeline } from "./Timeline.tsx";
import type { Span, Timeline as Facts } from "./types.ts";

const headlines: Partial<Record<ReplayStatus["state"], string>> = {
  idle: "Choose a moment on the timeline",
  ended: "End of the recording",
  failed: "This cannot be played",
};
const zoomFactor = 4;

/** One camera's recording. It plays from the moment that is linked to, and otherwise stands at its start. */
export function Replay({ camera, all, linked }: { camera: string; all: Span; linked: number | undefined }) {
  const path = route`recordings/${camera}`;
  const canvas = useRef<HTMLCanvasElement>(null);
  const playerRef = useRef<Replayer>(null);
  const [{ state, at, message, sound }, setStatus] = useState<ReplayStatus>({ state: "idle" });
  const [start] = useState(all.from);
  const [audible, setAudible] = useState(false);
  const [view, setView] = useState<Span>();
  const [marks, setMarks] = useState<Partial<Span>>({});
  const [dialog, setDialog] = useState<"export" | "delete">();
  const timeline = useLive<Facts>(`${path}/timeline${view ? `?${rangeQuery(view)}` : ""}`);
  // The last timeline stays up while that of another view loads.
  const [facts, setFacts] = useState<Facts>();
  if (timeline.data && timeline.data !== facts) setFacts(timeline.data);

  useEffect(() => {
    if (canvas.current) playerRef.current = new Replayer(canvas.current, `/api/v1/${path}/stream`, setStatus);
    void playerRef.current?.seek(linked ?? start, linked === undefined);
    return () => playerRef.current?.clear();
  }, [path, linked, start]);

  const moving = state === "playing" || state === "loading";
  const shown = view ?? all;
  const range = { from: marks.from ?? shown.from, to: marks.to ?? shown.to };
  const zoomBy = (factor: number) => setView(zoom(shown, all, factor, at ?? shown.to));
  const resume = () => playerRef.current?.seek(at === undefined || (state === "ended" && at > all.to - 1000) ? shown.from : at + 1);

  // Safari allows sound only from within the click itself.
  function toggleSound() {
    if (playerRef.current) playerRef.current.speaker.on = !audible;
    setAudible(!audible);
  }

  function forget() {
    playerRef.current?.clear();
    setAudible(false);
    setMarks({});
    setView(undefined);
  }

  return (
    <section class="card replay" aria-label={`Replay of ${camera}`}>
      <div class="screen" data-replay={state}>
        <canvas ref={canvas} />
        {headlines[state] && (
          <output class="screen-message">
            <b>{headlines[state]}</b>
            {message && <span>{sentence(message)}</span>}
          </output>
        )}
      </div>
      <div class="stack tight padded">
        {facts && <Timeline facts={facts} at={at} marks={marks} onSeek={(to) => playerRef.current?.seek(to)} />}
        <div class="row">
          <IconButton icon={moving ? "pause" : "play"} label={moving ? "Pause" : "Play"} onClick={() => (moving ? playerRef.current?.pause() : resume())} />
          {sound && <IconButton icon={audible ? "sound" : "muted"} label={audible ? "Mute" : "Play sound"} onClick={toggleSound} />}
          {at !== undefined && <time dateTime={new Date(at).toISOString()}>{clock(new Date(at).toISOString())}</time>}
          <IconButton icon="plus" label="Zoom in" onClick={() => zoomBy(1 / zoomFactor)} />
          <IconButton icon="minus" label="Zoom out" disabled={!view} onClick={() => zoomBy(zoomFactor)} />
          <IconButton icon="trash" label="Delete a range" onClick={() => setDialog("delete")} />
          <div class="row push">
            <button type="button" class="button" disabled={at === undefined} onClick={() => at && setMarks(at < range.to ? { ...marks, from: at } : { from: at })}>
              Mark start
            </button>
            <button type="button" class="button" disabled={at === undefined} onClick={() => at && setMarks(at > range.from ? { ...marks, to: at } : { to: at })}>
              Mark end
            </button>
            <button type="button" class="button primary" onClick={() => setDialog("export")}>
              <Icon name="download" /> Export
            </button>
          </div>
        </div>
      </div>
      {dialog === "export" && <ExportDialog camera={camera} range={range} onClose={() => setDialog(undefined)} />}
      {dialog === "delete" && <DeleteDialog camera={camera} range={range} onDeleted={forget} onClose={() => setDialog(undefined)} />}
    </section>
  );
}

import "../styles/base.css";
import "../styles/screen.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { listLenses, Publisher, type PublisherStatus } from "../media/publisher.ts";
import { Badge, Banner, Field, Switch, type Verdict } from "../shared/controls.tsx";
import { linkedCamera, mountWithSecret } from "../shared/mount.ts";
import { rate } from "../shared/text.ts";

const verdicts: Record<PublisherStatus["state"], Verdict> = {
  stopped: { word: "Not sending", tone: "idle" },
  connecting: { word: "Connecting", tone: "warn" },
  live: { word: "Live", tone: "good" },
  reconnecting: { word: "Reconnecting", tone: "warn" },
  failed: { word: "Failed", tone: "bad" },
};

function CameraPage({ name, url }: { name: string; url: string }) {
  const preview = useRef<HTMLVideoElement>(null);
  const publisherRef = useRef<Publisher>(null);
  const [status, setStatus] = useState<PublisherStatus>({ state: "stopped" });
  const [lenses, setLenses] = useState<{ id: string; label: string }[]>([]);
  const [chosenLens, setChosenLens] = useState<string>();
  const [sound, setSound] = useState(false);
  const running = status.state !== "stopped" && status.state !== "failed";

  useEffect(() => {
    if (preview.current) publisherRef.current = new Publisher(preview.current, url, setStatus);
    return () => publisherRef.current?.stop();
  }, [url]);

  // A browser names its lenses only once it has been allowed to use one.
  useEffect(() => void listLenses().then(setLenses), [status.state]);

  function chooseLens(id: string) {
    setChosenLens(id);
    if (running) void publisherRef.current?.start(id, sound);
  }

  function chooseSound(on: boolean) {
    setSound(on);
    if (running) void publisherRef.current?.start(chosenLens ?? status.lensId, on);
  }

  return (
    <main class="viewfinder">
      <div class="screen">
        <video ref={preview} autoplay muted playsInline />
        {!running && (
          <p class="screen-message">
            <b>Use this device as a camera</b>
            <span>
              Its picture goes to the event’s viewers and to the computers that find faces in it.{" "}
              {sound ? "Viewers hear it too, if the organiser has turned sound on." : "No sound is sent."}
            </span>
          </p>
        )}
      </div>
      <section class="stack padded">
        <header class="stack tight">
          <h1>{name}</h1>
          <output class="row">
            <Badge {...verdicts[status.state]} />
            {status.state === "live" && status.width && (
              <span class="muted small" aria-live="off">
                {status.width}×{status.height} · {rate(status.fps ?? 0)} fps
              </span>
            )}
          </output>
        </header>
        <Banner tone={status.state === "live" ? "warn" : verdicts[status.state].tone} message={status.message} />
        {lenses.length > 1 && (
          <Field label="Lens">
            <select
              value={chosenLens ?? status.lensId ?? ""}
              onChange={(event) => chooseLens(event.currentTarget.value)}
            >
              <option value="" hidden>
                Automatic
              </option>
              {lenses.map(({ id, label }) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
          </Field>
        )}
        <Switch label="Send sound" on={sound} onToggle={chooseSound} />
        <button
          type="button"
          class={running ? "button large" : "button large primary"}
          onClick={() => (running ? publisherRef.current?.stop() : publisherRef.current?.start(chosenLens, sound))}
        >
          {running ? "Stop camera" : "Start camera"}
        </button>
        <p class="muted small">Keep this page in front and the screen on. It reconnects by itself after a drop.</p>
      </section>
    </main>
  );
}

const camera = linkedCamera("whip");
mountWithSecret(camera.name, <CameraPage {...camera} />);

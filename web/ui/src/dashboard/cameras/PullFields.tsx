import { useRef, useState } from "preact/hooks";
import { Banner, Field } from "../../shared/controls.tsx";
import { request } from "../../shared/request.ts";
import { useAction } from "../../shared/useAction.ts";
import { cameraConfig, verbatim } from "./form.ts";
import { describeFormat, type Format } from "./signal.ts";

interface FoundCamera {
  address: string;
  name: string;
  model: string;
}

interface FoundStream extends Format {
  name: string;
  url: string;
}

/** A network camera's address and login. The address is typed, or chosen from what ONVIF cameras offer. */
export function PullFields({ onChosen }: { onChosen: () => void }) {
  const addressRef = useRef<HTMLInputElement>(null);
  const [cameras, setCameras] = useState<FoundCamera[]>();
  const [opened, setOpened] = useState<{ camera: FoundCamera; streams?: FoundStream[] }>();
  const search = useAction();
  const signIn = useAction();

  async function find() {
    setOpened(undefined);
    setCameras(await request<FoundCamera[]>("POST", "onvif/cameras"));
  }

  // The login goes only to the camera that was pressed, since anything on the network can answer a search.
  async function open(camera: FoundCamera) {
    const { username, password } = cameraConfig(new FormData(addressRef.current?.form ?? undefined));
    setOpened({ camera });
    const streams = await request<FoundStream[]>("POST", "onvif/streams", { address: camera.address, username, password });
    setOpened({ camera, streams });
  }

  function choose({ url }: FoundStream) {
    if (addressRef.current) addressRef.current.value = url;
    onChosen();
  }

  return (
    <>
      <div class="pair">
        <Field label="Username">
          <input name="username" {...verbatim} />
        </Field>
        <Field label="Password">
          {/* "new-password" stops a browser from filling in the operator token. */}
          <input name="password" type="password" autocomplete="new-password" />
        </Field>
      </div>
      <div class="row">
        <button type="button" class="button" disabled={search.busy} onClick={() => search.run(find)}>
          Find cameras
        </button>
        <output class="muted small">
          {search.busy ? "Searching…" : hint(cameras)}
        </output>
      </div>
      <Banner message={search.error} />
      {cameras?.map((camera) => (
        <div key={camera.address} class="found">
          <Choice
            title={camera.name || camera.model || "Camera"}
            detail={[camera.model, new URL(camera.address).hostname].filter(Boolean).join(" · ")}
            disabled={signIn.busy}
            onClick={() => signIn.run(() => open(camera))}
          />
          {opened?.camera === camera && <Banner message={signIn.error} />}
          {opened?.camera === camera &&
            opened.streams?.map((stream) => (
              <Choice key={stream.url} title={stream.name} detail={describeFormat(stream)} onClick={() => choose(stream)} />
            ))}
        </div>
      ))}
      <Field label="RTSP address" hint="Find the camera above, or look in its manual or settings page.">
        <input
          ref={addressRef}
          name="url"
          required
          pattern="\s*[Rr][Tt][Ss][Pp][Ss]?://.+"
          title="An address that starts with rtsp:// or rtsps://"
          placeholder="rtsp://192.168.1.64:554/stream1"
          {...verbatim}
        />
      </Field>
    </>
  );
}

function hint(cameras: FoundCamera[] | undefined): string {
  if (!cameras) return "Searches this network by ONVIF.";
  return cameras.length > 0 ? "Fill in a camera’s login, then choose it." : "None answered. Turn ONVIF on in the camera’s settings.";
}

function Choice({ title, detail, ...button }: { title: string; detail: string; disabled?: boolean; onClick: () => void }) {
  return (
    <button type="button" class="button" aria-label={`${title}, ${detail}`} {...button}>
      <b>{title}</b>
      <span class="muted small">{detail}</span>
    </button>
  );
}

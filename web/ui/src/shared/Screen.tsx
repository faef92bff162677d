import { useEffect, useRef, useState } from "preact/hooks";
import { Player, type PlayerStatus } from "../media/player.ts";
import { IconButton } from "./controls.tsx";
import { Icon } from "./Icon.tsx";
import { sentence } from "./text.ts";

const explanations: Record<Exclude<PlayerStatus["state"], "playing">, [headline: string, advice?: string]> = {
  connecting: ["Connecting…"],
  waiting: ["Waiting for the camera", "The picture will appear by itself."],
  stale: ["This picture is not live", "It will resume by itself when video arrives again."],
  refused: [
    "This link does not work",
    "It has been replaced, or the camera was removed. Ask the organiser for a new one.",
  ],
  unplayable: ["This browser cannot play this camera"],
};

/** A camera's video with its boxes. It says so whenever the picture is not live. */
export function Screen({ whepUrl }: { whepUrl: string }) {
  const video = useRef<HTMLVideoElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [status, setStatus] = useState<PlayerStatus>({ state: "connecting" });
  const { container, mode, toggle } = useFullScreen();
  const playerRef = useRef<Player>(null);
  const [audible, setAudible] = useState(false);
  const [attributes, setAttributes] = usePreference("attributes");

  useEffect(() => {
    if (!video.current || !canvas.current) return undefined;
    playerRef.current = new Player(video.current, canvas.current, whepUrl, setStatus);
    return () => {
      playerRef.current?.close();
      setAudible(false);
    };
  }, [whepUrl]);

  useEffect(() => {
    if (playerRef.current) playerRef.current.showsAttributes = attributes;
  }, [whepUrl, attributes]);

  // Safari allows sound only from within the click itself.
  function toggleSound() {
    if (playerRef.current) playerRef.current.speaker.on = !audible;
    setAudible(!audible);
  }

  const [headline, advice = status.message] = status.state === "playing" ? [] : explanations[status.state];
  return (
    <div ref={container} class={`screen ${mode}`} data-state={status.state} data-path={status.path}>
      <video ref={video} autoplay muted playsInline disablePictureInPicture />
      <canvas ref={canvas} />
      {headline && (
        <output class="screen-message">
          <b>{headline}</b>
          {advice && <span>{sentence(advice)}</span>}
        </output>
      )}
      {mode === "window" && (
        <p class="screen-hint">To hide the browser’s bars, choose Share, then Add to Home Screen.</p>
      )}
      <div class="screen-controls">
        {status.attributes && (
          <button
            type="button"
            class="button quiet"
            aria-label="Attributes"
            title="Attributes"
            aria-pressed={attributes}
            onClick={() => setAttributes(!attributes)}
          >
            <Icon name="smile" />
          </button>
        )}
        {status.sound && (
          <IconButton icon={audible ? "sound" : "muted"} label={audible ? "Mute" : "Play sound"} onClick={toggleSound} />
        )}
        <IconButton
          icon={mode === "inline" ? "expand" : "shrink"}
          label={mode === "inline" ? "Full screen" : "Leave full screen"}
          onClick={toggle}
        />
      </div>
    </div>
  );
}

/** A switch that starts on, and that this browser remembers unless its storage is blocked. */
function usePreference(key: string): [boolean, (on: boolean) => void] {
  const [on, setOn] = useState(() => storage()?.getItem(key) !== "off");
  return [
    on,
    (next) => {
      setOn(next);
      storage()?.setItem(key, next ? "on" : "off");
    },
  ];
}

function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/**
 * Enlarges the container rather than the video, which would leave the boxes behind. An iPhone gives
 * its whole screen only to a video, so there the container fills the window instead.
 */
function useFullScreen() {
  const container = useRef<HTMLDivElement>(null);
  const [mode, setMode] = useState<"inline" | "window" | "full">("inline");

  useEffect(() => {
    const follow = () => setMode(document.fullscreenElement === container.current ? "full" : "inline");
    document.addEventListener("fullscreenchange", follow);
    return () => document.removeEventListener("fullscreenchange", follow);
  }, []);

  function toggle() {
    if (!document.fullscreenEnabled) setMode(mode === "window" ? "inline" : "window");
    else if (mode === "full") void document.exitFullscreen();
    else void container.current?.requestFullscreen();
  }

  return { container, mode, toggle };
}

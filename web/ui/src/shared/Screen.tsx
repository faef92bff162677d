import { useEffect, useRef, useState } from "preact/hooks";
import { Player, type PlayerStatus } from "../media/player.ts";
import { IconButton } from "./controls.tsx";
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

  useEffect(() => {
    if (!video.current || !canvas.current) return undefined;
    const player = new Player(video.current, canvas.current, whepUrl, setStatus);
    return () => player.close();
  }, [whepUrl]);

  const [headline, advice = status.message] = status.state === "playing" ? [] : explanations[status.state];
  return (
    <div ref={container} class={`screen ${mode}`} data-state={status.state}>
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
      <IconButton
        icon={mode === "inline" ? "expand" : "shrink"}
        label={mode === "inline" ? "Full screen" : "Leave full screen"}
        onClick={toggle}
      />
    </div>
  );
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

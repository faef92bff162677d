import { Banner } from "../../shared/controls.tsx";
import { clock, sentence } from "../../shared/text.ts";
import type { Camera } from "../types.ts";
import { describeFormat, describeSignal } from "./signal.ts";

/** What the camera sends, which of its settings to change, and what last went wrong. */
export function SignalFacts({ camera }: { camera: Camera }) {
  const { signal } = camera;
  return (
    <>
      {camera.state === "live" && (
        <p class="muted small">
          Sends {describeFormat(camera)} · {describeSignal(camera.input_mbps, signal)}
        </p>
      )}
      {signal.advice?.map((advice) => (
        <Banner key={advice} tone="warn" message={advice} />
      ))}
      {signal.last_error && signal.last_error_at && signal.last_error !== camera.error && (
        <p class="muted small">
          Last error, at {clock(signal.last_error_at)}: {sentence(signal.last_error)}
        </p>
      )}
    </>
  );
}

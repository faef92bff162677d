import type { Verdict } from "../../shared/controls.tsx";
import type { Camera } from "../types.ts";

const verdicts: Record<Camera["state"], Verdict> = {
  waiting: { word: "Waiting", tone: "idle" },
  connecting: { word: "Connecting", tone: "warn" },
  live: { word: "Live", tone: "good" },
  failed: { word: "Failed", tone: "bad" },
  elsewhere: { word: "Elsewhere", tone: "idle" },
};

export function cameraVerdict({ state, paused, error }: Camera): Verdict {
  if (state === "live" && paused) return { word: "Analysis paused", tone: "warn" };
  if (state === "live" && error) return { word: "Live, with a fault", tone: "warn" };
  return verdicts[state];
}

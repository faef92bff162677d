import { Badge } from "../shared/controls.tsx";
import { sentence } from "../shared/text.ts";
import { Glyph } from "./Glyph.tsx";
import type { Health } from "./messages.ts";
import type { Preferences } from "./preferences.ts";
import { type Progress, situation } from "./progress.ts";

interface StintProps {
  preferences: Preferences;
  progress: Progress;
  health: Health;
  onStop: () => void;
}

/** What the node is doing, from Join until Stop. */
export function Stint({ preferences, progress, health, onStop }: StintProps) {
  const { state, detail, ...verdict } = situation(progress);
  const { frames = 0, share = 0 } = progress.status ?? {};
  return (
    <section class={`stint ${verdict.tone}`} data-state={state}>
      <div class="dial">
        <svg viewBox="0 0 100 100" aria-hidden="true">
          <circle cx="50" cy="50" r="47" />
          <circle cx="50" cy="50" r="47" pathLength="100" />
        </svg>
        <Glyph name="face" />
        <p>
          <b>{frames.toLocaleString()}</b> frames done
        </p>
      </div>
      <output class="stack tight">
        <h1>{preferences.name}</h1>
        <Badge {...verdict} />
        <span class="muted">{sentence(detail)}</span>
      </output>
      {state === "downloading" ? (
        <progress aria-label="Download" value={progress.downloaded} />
      ) : (
        <dl class="readings">
          <Reading label="Share of the work" percent={state === "working" ? Math.round(100 * share) : 0} />
          <Reading label="Battery" percent={health.battery} note={batteryNote(health, preferences.batteryFloor)} />
        </dl>
      )}
      <footer>
        <button type="button" class="button large" onClick={onStop}>
          Stop
        </button>
      </footer>
    </section>
  );
}

function batteryNote({ battery, charging }: Health, floor: number): string {
  if (battery === undefined) return "Not reported";
  if (charging) return "Charging";
  return floor > 0 ? `Rests at ${floor}%` : "";
}

function Reading({ label, percent, note }: { label: string; percent: number | undefined; note?: string }) {
  return (
    <div class="card">
      <dt class="muted small">{label}</dt>
      <dd>
        {percent !== undefined && <b>{percent}%</b>} <span class="muted small">{note}</span>
        <progress aria-hidden="true" max={100} value={percent ?? 0} />
      </dd>
    </div>
  );
}

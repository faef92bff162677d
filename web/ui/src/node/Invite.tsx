import { Banner, Copyable, Field } from "../shared/controls.tsx";
import { count, joinCommand } from "../shared/text.ts";
import { mostExecutors } from "./device.ts";
import { Glyph } from "./Glyph.tsx";
import { downloadSize } from "./kit.ts";
import type { Preferences } from "./preferences.ts";

interface InviteProps {
  preferences: Preferences;
  hasBattery: boolean;
  /** Why this browser cannot join. */
  obstacle: string | undefined;
  /** How the last stint ended. */
  outcome: { failure?: string; frames: number } | undefined;
  onChange: (preferences: Preferences) => void;
  onJoin: () => void;
}

const floors = [0, 10, 20, 30, 40, 50, 60, 70, 80];
const device = matchMedia("(pointer: coarse)").matches ? "phone" : "computer";

/** What joining means, and the button that does it. */
export function Invite({ preferences, hasBattery, obstacle, outcome, onChange, onJoin }: InviteProps) {
  const change = (part: Partial<Preferences>) => onChange({ ...preferences, ...part });
  const submit = (event: Event) => {
    event.preventDefault();
    onJoin();
  };
  return (
    <form class="invite" onSubmit={submit}>
      <h1>Lend your {device} to this event</h1>
      <Banner message={obstacle ?? outcome?.failure} />
      {outcome && !outcome.failure && <Thanks frames={outcome.frames} />}
      <ul class="terms">
        <li>
          <Glyph name="face" />
          <p>
            <b>It helps to find faces</b> in the event’s live video. Nobody is identified, and there is nothing to
            install.
          </p>
        </li>
        <li>
          <Glyph name="eye" />
          <p>
            <b>It will see the video</b> that it works on, and keeps none. Your own camera and files stay out of it.
          </p>
        </li>
        <li>
          <Glyph name="battery" />
          <p>
            <b>It uses battery</b> much as a game does: the screen stays on, and it may get warm. Stop whenever you
            like.
          </p>
        </li>
      </ul>
      {!obstacle && (
        <div class="choices">
          <Field label="Name">
            <input
              required
              maxLength={48}
              pattern="[^\/]*[^\/\s.][^\/]*"
              title="Any name without a slash"
              autocomplete="off"
              value={preferences.name}
              onInput={(event) => change({ name: event.currentTarget.value })}
            />
          </Field>
          {hasBattery && (
            <Field label="Battery floor">
              <select
                value={preferences.batteryFloor}
                onChange={(event) => change({ batteryFloor: Number(event.currentTarget.value) })}
              >
                {floors.map((floor) => (
                  <option key={floor} value={floor}>
                    {floor === 0 ? "None" : `Rest at ${floor}%`}
                  </option>
                ))}
              </select>
            </Field>
          )}
          <p class="muted small">
            {hasBattery
              ? "The organiser sees this name and your battery level."
              : "The organiser sees this name. This browser does not tell pages the battery level, so keep an eye on it."}{" "}
            Joining fetches {Math.round(downloadSize / 1e6)} MB from the organiser, once.
          </p>
        </div>
      )}
      <details>
        <summary>More options</summary>
        <div class="stack">
          {!obstacle && (
            <Field label="Cores to lend" hint="More do more work, and use more battery.">
              <select
                value={preferences.executors}
                onChange={(event) => change({ executors: Number(event.currentTarget.value) })}
              >
                {Array.from({ length: mostExecutors }, (_, i) => (
                  <option key={i} value={i + 1}>
                    {count(i + 1, "core")}
                  </option>
                ))}
              </select>
            </Field>
          )}
          <p class="small">A computer that has Mobile Storm works faster with this command:</p>
          <Copyable text={joinCommand(location.href)} what="the command" whole />
        </div>
      </details>
      {!obstacle && (
        <footer>
          <button type="submit" class="button large primary">
            Join
          </button>
        </footer>
      )}
    </form>
  );
}

function Thanks({ frames }: { frames: number }) {
  return (
    <output class="banner good">
      You have left. {frames > 0 && `Thank you for ${frames.toLocaleString()} frames!`}
    </output>
  );
}

import { Badge, type Verdict } from "../../shared/controls.tsx";
import { clock } from "../../shared/text.ts";
import type { LogEvent } from "../types.ts";

const verdicts: Record<LogEvent["kind"], Verdict> = {
  joined: { word: "Joined", tone: "good" },
  left: { word: "Left", tone: "idle" },
  suspect: { word: "Suspect", tone: "warn" },
  lost: { word: "Lost", tone: "bad" },
  paused: { word: "Paused", tone: "idle" },
  resized: { word: "Resized", tone: "idle" },
  replay: { word: "Replay", tone: "warn" },
  failure: { word: "Failure", tone: "bad" },
};

export function Log({ events }: { events: LogEvent[] }) {
  return (
    <section class="card stack padded">
      <h2>Log</h2>
      {events.length === 0 ? (
        <p class="muted">Joins, losses and replays will be listed here.</p>
      ) : (
        <ol class="log small">
          {events.toReversed().map(({ time, kind, message }) => (
            <li key={time + message}>
              <time class="muted" dateTime={time}>
                {clock(time)}
              </time>
              <Badge {...verdicts[kind]} />
              <span>{message}</span>
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}

import { useState } from "preact/hooks";
import { Field, type Verdict } from "../../shared/controls.tsx";
import { request, route } from "../../shared/request.ts";
import { count } from "../../shared/text.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { change, refresh } from "../live.ts";
import { audienceLink, reportLink, wallTime, type AudienceEvent } from "./report.ts";

/** Undefined once the event is over. */
export function phaseOf({ start, end }: AudienceEvent): Verdict | undefined {
  if (Date.now() < Date.parse(start)) return { word: "Not started", tone: "idle" };
  return Date.now() < Date.parse(end) ? { word: "Under way", tone: "good" } : undefined;
}

function suggestion() {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  const inHours = (hours: number) => wallTime(Date.now() + hours * 3_600_000, timeZone).slice(0, -3);
  return { name: "", start: inHours(0), end: inHours(3), time_zone: timeZone };
}

/** Changes an event, or adds one and opens its report. */
export function EventDialog({ event, onClose }: { event?: AudienceEvent; onClose: () => void }) {
  // The API gives an event's times in its own zone.
  const [first] = useState(() => (event ? { ...event, start: event.start.slice(0, 16), end: event.end.slice(0, 16) } : suggestion()));
  async function save(form: FormData) {
    const plan = Object.fromEntries(form);
    if (event) {
      // A time that was not touched keeps its seconds, and its side of a change of the clocks.
      for (const key of ["start", "end"] as const) {
        if (plan[key] === first[key] && plan["time_zone"] === first.time_zone) delete plan[key];
      }
      await change("PATCH", route`events/${event.id}`, plan);
    } else {
      location.hash = reportLink((await change<AudienceEvent>("POST", "events", plan)).id);
    }
  }
  return (
    <FormDialog title={event ? "Edit event" : "Add an event"} verb="Save" onSubmit={save} onClose={onClose}>
      <Field label="Name">
        <input name="name" required maxLength={120} defaultValue={first.name} data-first-focus />
      </Field>
      <div class="pair">
        <Field label="Start">
          <input name="start" type="datetime-local" required defaultValue={first.start} />
        </Field>
        <Field label="End">
          <input name="end" type="datetime-local" required defaultValue={first.end} />
        </Field>
      </div>
      <Field label="Time zone" hint="Cameras are counted all the time, so an event may be added or moved afterwards.">
        <select name="time_zone">
          {[...new Set([first.time_zone, "UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
            <option key={zone}>{zone}</option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}

export function DeleteEvent({ event, events }: { event: AudienceEvent; events: AudienceEvent[] }) {
  const overlapping = events.filter(
    (other) => other.id !== event.id && Date.parse(other.start) < Date.parse(event.end) && Date.parse(event.start) < Date.parse(other.end),
  );
  const names = overlapping.map(({ name }) => name).join(", ");
  const kept = names && ` The time that it shares with ${count(overlapping.length, "other event")} (${names}) is kept.`;
  async function remove() {
    await request("DELETE", route`events/${event.id}`);
    location.hash = audienceLink;
    await refresh();
  }
  return (
    <ConfirmButton
      icon="trash"
      iconOnly
      verb="Delete event"
      question={`Delete ${event.name}?`}
      consequence={`Every camera’s video and figures from its start to its end are deleted for good.${kept}`}
      action={remove}
    />
  );
}

import { useState } from "preact/hooks";
import { Badge, Banner } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { useLive } from "../live.ts";
import type { Camera } from "../types.ts";
import { EventDialog, phaseOf } from "./events.tsx";
import { LinesTable } from "./LinesTable.tsx";
import { dates, reportLink, type AudienceEvent, type Line, type Report } from "./report.ts";
import { ReportPage } from "./ReportPage.tsx";
import { ZonesDialog } from "./ZonesDialog.tsx";

export function AudiencePage({ fragment, cameras }: { fragment: string; cameras: Camera[] }) {
  const { data: events } = useLive<AudienceEvent[]>("events");
  if (!events) return null;
  const open = events.find(({ id }) => reportLink(id) === fragment);
  if (open) return <ReportPage key={open.id} event={open} events={events} />;
  return (
    <div class="stack report">
      <Events events={events} />
      <LastHour cameras={cameras.filter(({ state }) => state !== "elsewhere")} />
    </div>
  );
}

function Events({ events }: { events: AudienceEvent[] }) {
  const [adding, setAdding] = useState(false);
  return (
    <>
      <header class="row">
        <h1>Events</h1>
        <button type="button" class="button primary push" onClick={() => setAdding(true)}>
          <Icon name="plus" /> Add event
        </button>
      </header>
      <ul class="card entries">
        {events.length === 0 && <li class="muted">Add an event, before or after it happens, to get a report on its audience.</li>}
        {events.map((event) => {
          const phase = phaseOf(event);
          return (
            <li key={event.id}>
              <p>
                <a href={reportLink(event.id)}>{event.name}</a>
                <span class="muted small">{dates(event)}</span>
              </p>
              {phase && <Badge {...phase} />}
            </li>
          );
        })}
      </ul>
      {adding && <EventDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function LastHour({ cameras }: { cameras: Camera[] }) {
  const { data: report, error } = useLive<Report>("audience", 5000);
  return (
    <>
      <header class="row">
        <h1>The last hour</h1>
        <span class="muted subtitle">Faces seen, not unique people. Hatched time was not analysed.</span>
      </header>
      <Banner message={error} />
      {cameras.length === 0 && <p class="card padded muted">Add a camera, and its audience is counted from then on.</p>}
      {report && cameras.map((camera) => <CameraFigures key={camera.name} camera={camera} report={report} />)}
    </>
  );
}

function CameraFigures({ camera, report }: { camera: Camera; report: Report }) {
  const [drawing, setDrawing] = useState(false);
  const lineOf = (zone: string): Line =>
    report.lines.find((line) => line.camera === camera.name && line.zone === zone) ?? {
      camera: camera.name,
      zone,
      summary: null,
      steps: report.total.steps.map(() => null),
    };
  const lines = ["", ...camera.zones.map(({ name }) => name)].map(lineOf);
  function now(line: Line) {
    const zone = camera.zones.find(({ name }) => name === line.zone);
    const faces = zone ? zone.faces : camera.fps > 0 ? camera.faces : null;
    return (faces === null ? "Not analysed now" : `${faces} now`) + (zone?.limit ? `, limit ${zone.limit}` : "");
  }
  return (
    <article class="card padded stack tight" aria-label={camera.name}>
      <header class="row">
        <h2>{camera.name}</h2>
        {lineOf("").demo && <Badge word="Demo: in no event" tone="idle" />}
        <button type="button" class="button push" onClick={() => setDrawing(true)}>
          <Icon name="expand" /> Zones
        </button>
      </header>
      <LinesTable report={report} lines={lines} wholePicture="Whole picture" note={now} />
      {drawing && <ZonesDialog camera={camera} onClose={() => setDrawing(false)} />}
    </article>
  );
}

import { useState } from "preact/hooks";
import { Badge, Banner, Brand, IconButton } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { duration } from "../../shared/text.ts";
import { useLive } from "../live.ts";
import { Chart, type Series } from "./Chart.tsx";
import { DeleteEvent, EventDialog, phaseOf } from "./events.tsx";
import { inView, LinesTable } from "./LinesTable.tsx";
import { Moments } from "./Moments.tsx";
import { audienceLink, dates, measures, type AudienceEvent, type Figures, type Report } from "./report.ts";

const peak: Series = { label: "Peak", ink: "faint", filled: true, value: (figures) => figures.peak };
const arrivals: Series = { label: "Arrivals", ink: "main", filled: true, value: (figures) => figures.arrivals };
const engagement: Series[] = [
  { label: "Facing the camera", ink: "main", value: (figures) => figures.facing_percent },
  { label: "Smiling", ink: "warm", value: (figures) => figures.smiling_percent },
];

/** Puts Camera 2 before Camera 10. */
const naturally = new Intl.Collator(undefined, { numeric: true }).compare;

export function ReportPage({ event, events }: { event: AudienceEvent; events: AudienceEvent[] }) {
  const path = route`events/${event.id}/report`;
  const { data: report, error } = useLive<Report>(path, 10_000);
  const [editing, setEditing] = useState(false);
  const phase = phaseOf(event);
  return (
    <article class="stack report" aria-label={event.name}>
      <div class="row off-paper">
        <a href={audienceLink}>All events</a>
        <span class="row push">
          <IconButton icon="settings" label="Edit event" onClick={() => setEditing(true)} />
          <DeleteEvent event={event} events={events} />
        </span>
        <span class="row">
          <a class="button" href={`/api/v1/${path}.csv`} download>
            <Icon name="download" /> CSV
          </a>
          <a class="button" href={`/api/v1/${path}`} download={`${event.name}.json`}>
            <Icon name="download" /> JSON
          </a>
          <button type="button" class="button primary" onClick={() => print()}>
            <Icon name="print" /> Print
          </button>
        </span>
      </div>
      <header class="stack tight report-title">
        <p class="report-kicker">Audience report: faces seen, not unique people</p>
        <h1>{event.name}</h1>
        <p class="row muted">
          {dates(event)} {phase && <Badge {...phase} />}
        </p>
      </header>
      <Banner message={error} />
      {report?.total.summary && <Findings report={report} summary={report.total.summary} />}
      {report && !report.total.summary && (
        <section class="card empty">
          <Icon name="chart" />
          <h2>No figures yet</h2>
          <p class="muted">They come from the cameras that are live between the event’s start and end. The demo camera never counts.</p>
        </section>
      )}
      {editing && <EventDialog event={event} onClose={() => setEditing(false)} />}
    </article>
  );
}

function Findings({ report, summary }: { report: Report; summary: Figures }) {
  const total = { report, line: report.total };
  return (
    <>
      <dl class="card report-tiles">
        {measures.map(({ label, hint, text }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              <b>{text(summary)}</b> <span class="muted small">{hint}</span>
            </dd>
          </div>
        ))}
      </dl>
      <Chart title="Faces in view" series={[peak, inView]} {...total} />
      <div class="report-pair">
        {summary.facing_percent !== null && <Chart title="Engagement" series={engagement} percent {...total} />}
        <Chart title={`Arrivals every ${duration(report.step_seconds)}`} series={[arrivals]} {...total} />
      </div>
      <Moments report={report} />
      <aside class="report-notes muted small">
        <p>
          <b>These are faces seen, not unique people.</b> Nobody was identified: somebody who left and came back, or whom two
          cameras saw, counts twice. Facing and smiling are shares of the {Math.round(summary.read_percent ?? 0)}% of faces that
          were large and clear enough to be read. Hatched time was not analysed, and is left out of every figure.
          {report.partial.includes(true) && " Where a chart is paler, not every camera was analysed."}
        </p>
        <Brand />
      </aside>
      <section class="card padded stack report-table">
        <h2>By camera and zone</h2>
        <LinesTable report={report} lines={report.lines.toSorted((a, b) => naturally(a.camera, b.camera))} />
      </section>
    </>
  );
}

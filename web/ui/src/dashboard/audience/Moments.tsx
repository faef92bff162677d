import { Icon } from "../../shared/Icon.tsx";
import { count } from "../../shared/text.ts";
import { timeIn, type Moment, type Report } from "./report.ts";

const titles = { faces: "Busiest", facing: "Most attentive", smiling: "Most smiles" };

function describe({ kind, faces, of }: Moment): string {
  if (kind === "faces") return `${count(Math.round(faces), "face")} in view`;
  return `${Math.round(faces)} of ${Math.round(of)} ${kind === "facing" ? "facing the camera" : "smiling"}`;
}

export function Moments({ report }: { report: Report }) {
  if (report.moments.length === 0) return null;
  return (
    <section class="card padded stack">
      <h2>Top moments</h2>
      <div class="moments">
        {Object.entries(titles).map(([kind, title]) => {
          const moments = report.moments.filter((moment) => moment.kind === kind);
          return (
            <div key={kind} hidden={moments.length === 0}>
              <h3>{title}</h3>
              <ol>
                {moments.map((moment) => (
                  <Entry key={moment.at} moment={moment} time={timeIn(report.event, Date.parse(moment.at))} />
                ))}
              </ol>
            </div>
          );
        })}
      </div>
    </section>
  );
}

function Entry({ moment, time }: { moment: Moment; time: string }) {
  const replay = `#/recordings/${encodeURIComponent(moment.camera)}/${Date.parse(moment.at)}`;
  return (
    <li>
      <p>
        <b>{describe(moment)}</b>
        <span class="muted small">
          <time dateTime={moment.at}>{time}</time> · {moment.camera}
        </span>
      </p>
      {moment.video && (
        <a class="button quiet off-paper" href={replay} aria-label={`Replay ${time}`} title="Replay">
          <Icon name="play" />
        </a>
      )}
    </li>
  );
}

import { Badge, Banner, type Verdict } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { clock, count, duration, percent } from "../../shared/text.ts";
import { ConfirmButton } from "../Dialog.tsx";
import { change } from "../live.ts";
import { Readings } from "../Readings.tsx";
import type { Job, JobSummary } from "../types.ts";
import { againstDeadline, secondsBetween } from "./timing.ts";

/** More nodes than this share one row. */
const namedShares = 8;

function jobVerdict({ state, waiting, error }: Job): Verdict {
  if (state === "running") return waiting ? { word: "Waiting", tone: "warn" } : { word: "Running", tone: "good" };
  if (state === "done") return error ? { word: "Partly done", tone: "warn" } : { word: "Done", tone: "good" };
  return state === "failed" ? { word: "Failed", tone: "bad" } : { word: "Cancelled", tone: "idle" };
}

export function JobCard({ job, now, clusterName }: { job: Job; now: string; clusterName: string | undefined }) {
  const { deadline, predicted_finish: predicted, finished } = job;
  const took = finished && duration(Math.ceil(secondsBetween(job.submitted, finished)));
  const standing = againstDeadline(job, now);
  return (
    <article class="card stack padded job" aria-label={job.name}>
      <header class="titled">
        <h2>{job.name}</h2>
        <Badge {...jobVerdict(job)} />
      </header>
      <Banner tone={job.state === "failed" ? "bad" : "warn"} message={job.error ?? job.waiting} />
      {job.state === "running" && (
        <div class="stack tight">
          <p class="headline">
            <b>{percent(job.frames_done, job.frames)}</b> of {job.frames.toLocaleString()} frames
            {predicted && ", "}
            {predicted && <span>about {duration(secondsBetween(now, predicted))} to go</span>}
          </p>
          <progress max={job.frames} value={job.frames_done} aria-label="Progress" />
        </div>
      )}
      {job.summary && <Summary summary={job.summary} />}
      <Readings
        readings={[
          ["Cluster", clusterName],
          ["Started", clock(job.submitted)],
          ["Predicted finish", predicted && clock(predicted)],
          [job.state === "done" ? "Took" : "Stopped after", took],
          ["Deadline", deadline && <>{clock(deadline)} {standing && <Badge {...standing} />}</>],
        ]}
      />
      {job.shares.length > 0 && <Shares job={job} />}
      <Actions job={job} />
    </article>
  );
}

function Summary({ summary }: { summary: JobSummary }) {
  return (
    <Readings
      readings={[
        ["Video", `${duration(summary.seconds)}, ${summary.frames.toLocaleString()} frames`],
        ["Frames with faces", percent(summary.frames_with_faces, summary.frames)],
        ["Mean faces", summary.mean_faces.toFixed(1)],
        ["Most at once", summary.peak_faces > 0 && `${summary.peak_faces}, at ${duration(summary.peak_time)}`],
        ["Appearances", summary.tracks.toLocaleString()],
      ]}
    />
  );
}

const framesOf = (shares: Job["shares"]) => shares.reduce((sum, { frames }) => sum + frames, 0);

function Shares({ job: { shares } }: { job: Job }) {
  const rest = shares.slice(namedShares);
  const rows = shares.slice(0, namedShares);
  if (rest.length > 0) rows.push({ node: count(rest.length, "other node"), frames: framesOf(rest) });
  const total = framesOf(shares);
  return (
    <dl class="lanes" aria-label="Each node’s share">
      {rows.map(({ node, frames }) => (
        <div key={node}>
          <dt>{node}</dt>
          <dd>
            <progress max={total} value={frames} aria-hidden="true" />
            {Math.round((100 * frames) / total)}%
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Actions({ job }: { job: Job }) {
  const path = route`jobs/${job.id}`;
  return (
    <footer class="row">
      {job.state === "done" && (
        <a class="button primary" href={`/api/v1/${path}/results`} download>
          <Icon name="download" /> Download results
        </a>
      )}
      {job.state === "running" ? (
        <ConfirmButton
          key="stop"
          icon="close"
          verb="Stop job"
          question={`Stop ${job.name}?`}
          consequence="The recording and the work done so far are deleted from the appliance."
          action={() => change("POST", `${path}/cancel`)}
        />
      ) : (
        <ConfirmButton
          key="delete"
          icon="trash"
          verb="Delete"
          question={`Delete ${job.name}?`}
          consequence="The job and its results are deleted from the appliance."
          action={() => change("DELETE", path)}
        />
      )}
    </footer>
  );
}

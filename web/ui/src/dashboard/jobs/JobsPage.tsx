import { useEffect, useRef, useState } from "preact/hooks";
import { Badge, Banner, IconButton } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { percent } from "../../shared/text.ts";
import { useLive } from "../live.ts";
import type { Cluster, Job } from "../types.ts";
import { JobCard } from "./JobCard.tsx";
import { NewJobDialog } from "./NewJobDialog.tsx";
import type { Upload, Uploads } from "./useUploads.ts";

export function JobsPage({ clusters, uploads }: { clusters: Cluster[]; uploads: Uploads }) {
  const { data: jobs, readAt } = useLive<Job[]>("jobs");
  const [chosen, setChosen] = useState<File[]>([]);
  const picker = useRef<HTMLInputElement>(null);
  useDroppedFiles(setChosen);
  if (!jobs || !readAt) return null;

  const addButton = (
    <button type="button" class="button primary" onClick={() => picker.current?.click()}>
      <Icon name="upload" /> Upload recording
    </button>
  );
  return (
    <div class="stack jobs">
      {jobs.length + uploads.list.length === 0 ? (
        <section class="card empty">
          <Icon name="file" />
          <h1>No jobs yet</h1>
          <p class="muted">Drop a recording here, and the nodes find its faces. Live cameras still come first.</p>
          {addButton}
        </section>
      ) : (
        <header class="row">
          <h1>Jobs</h1>
          <span class="muted subtitle">{jobs.filter(({ state }) => state === "running").length} running</span>
          <span class="push">{addButton}</span>
        </header>
      )}
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          setChosen([...(currentTarget.files ?? [])]);
          currentTarget.value = ""; // The same file can then be chosen again.
        }}
      />
      {uploads.list.map((upload) => (
        <UploadCard key={upload.id} upload={upload} />
      ))}
      {jobs.toReversed().map((job) => (
        <JobCard
          key={job.id}
          job={job}
          now={readAt}
          clusterName={clusters.length > 1 ? clusters.find(({ id }) => id === job.cluster)?.name : undefined}
        />
      ))}
      {chosen.length > 0 && (
        <NewJobDialog files={chosen} clusters={clusters} start={uploads.start} onClose={() => setChosen([])} />
      )}
    </div>
  );
}

/** Takes files that are dropped anywhere, where the browser would leave the dashboard to play them. */
function useDroppedFiles(onDrop: (files: File[]) => void) {
  useEffect(() => {
    const stop = new AbortController();
    function take(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    }
    addEventListener("dragover", take, { signal: stop.signal });
    addEventListener("drop", take, { signal: stop.signal });
    return () => stop.abort();
  }, [onDrop]);
}

function UploadCard({ upload: { file, sent, error, dismiss } }: { upload: Upload }) {
  const megabytes = Math.ceil(file.size / 1e6).toLocaleString();
  return (
    <article class="card stack padded job" aria-label={file.name}>
      <header class="titled">
        <h2>{file.name}</h2>
        {error ? <Badge word="Not accepted" tone="bad" /> : <Badge word="Uploading" tone="idle" />}
        <IconButton icon="close" label={error ? "Dismiss" : "Cancel upload"} onClick={dismiss} />
      </header>
      {error ? (
        <Banner message={error} />
      ) : (
        <div class="stack tight">
          <progress value={sent} aria-label="Upload" />
          <p class="muted small">
            {sent < 1 ? `${percent(sent, 1)} of ${megabytes} MB sent.` : "The appliance is reading it."} Keep the
            dashboard open until the job starts.
          </p>
        </div>
      )}
    </article>
  );
}

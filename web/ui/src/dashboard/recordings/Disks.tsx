import { Badge, Banner, Switch, type Verdict } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { count } from "../../shared/text.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton } from "../Dialog.tsx";
import { Figure } from "../Figure.tsx";
import { change, useHistory } from "../live.ts";
import type { Cluster } from "../types.ts";
import { byteSize } from "./spans.ts";
import type { Disk } from "./types.ts";

const verdicts: Record<Disk["state"], Verdict> = {
  ok: { word: "Healthy", tone: "good" },
  slow: { word: "Slow", tone: "warn" },
  full: { word: "Full", tone: "bad" },
  missing: { word: "Missing", tone: "bad" },
  failed: { word: "Failed", tone: "bad" },
};

export function Disks({ disks, clusters }: { disks: Disk[]; clusters: Cluster[] }) {
  const { error, run } = useAction();
  const candidates = clusters.flatMap(({ id, nodes }) =>
    nodes.filter((node) => node.offers_storage || node.storage).map((node) => ({ node, path: route`clusters/${id}/nodes/${node.id}` })),
  );
  return (
    <section class="card padded stack">
      <h2>Disks</h2>
      {disks.map((disk) => (
        <DiskRow key={`${disk.node} ${disk.id}`} disk={disk} />
      ))}
      <div class="stack tight">
        {candidates.map(({ node, path }) => (
          <Switch key={path} label={`Keep recordings on ${node.name}`} on={node.storage} onToggle={(storage) => run(() => change("PATCH", path, { storage }))} />
        ))}
        <p class="muted small">
          A node that is started with <code>--storage FOLDER</code> can be chosen here. Its owner can watch what it keeps.
        </p>
      </div>
      <Banner message={error} />
    </section>
  );
}

function DiskRow({ disk }: { disk: Disk }) {
  const history = useHistory(disk);
  return (
    <div class="disk stack tight">
      <header class="row">
        <h3>{disk.name}</h3>
        <Badge {...verdicts[disk.state]} />
        {!disk.node && <span class="muted small">This appliance</span>}
        {disk.state === "missing" && disk.used_bytes > 0 && (
          <ConfirmButton
            icon="trash"
            verb="Forget"
            iconOnly
            question={`Forget the disk of ${disk.name}?`}
            consequence="Its recordings leave the timeline for good. The files stay on it, even those that you have deleted since it went."
            action={() => change("DELETE", route`recorder/disks/${disk.id}`)}
          />
        )}
      </header>
      {disk.capacity_bytes > 0 && (
        <>
          <dl>
            <Figure label="Writing" unit="Mbit/s" values={history.map(({ write_mbps }) => write_mbps)} />
          </dl>
          <progress aria-label="Space in use" max={disk.capacity_bytes} value={disk.capacity_bytes - disk.free_bytes} />
        </>
      )}
      <p class="muted small">
        {disk.capacity_bytes > 0 && `${byteSize(disk.free_bytes)} free · `}
        {byteSize(disk.used_bytes)} of recordings
        {disk.pending_files > 0 && ` · ${count(disk.pending_files, "file")} to delete`}
      </p>
    </div>
  );
}

import { useState } from "preact/hooks";
import { Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { count, rate } from "../../shared/text.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { clusterLink } from "../links.ts";
import { change, useLive } from "../live.ts";
import type { Activity, Cluster, Status } from "../types.ts";
import { Appliances } from "./Appliances.tsx";
import { Approvals } from "./Approvals.tsx";
import { GopLanes } from "./GopLanes.tsx";
import { Invitation } from "./Invitation.tsx";
import { LoadGauge } from "./Load.tsx";
import { Log } from "./Log.tsx";
import { Nodes } from "./Nodes.tsx";
import { SizeControl } from "./SizeControl.tsx";
import { Throughput } from "./Throughput.tsx";

const noActivity: Activity = { samples: [], gops: [], events: [] };

export function ClusterPage(props: { status: Status; clusters: Cluster[]; cluster: Cluster | undefined }) {
  const { status, clusters, cluster } = props;
  return (
    <>
      <header class="row">
        <h1>Cluster</h1>
        {(clusters.length > 1 || !cluster) && (
          <nav class="segments subtitle" aria-label="Clusters">
            {clusters.map(({ id, name }) => (
              <a key={id} href={clusterLink(id)} aria-current={id === cluster?.id ? "page" : undefined}>
                {name}
              </a>
            ))}
          </nav>
        )}
        <span class="row push">
          {cluster && cluster.id !== "default" && <DeleteCluster cluster={cluster} />}
          <NewCluster />
        </span>
      </header>
      {cluster ? (
        <Details key={cluster.id} cluster={cluster} status={status} />
      ) : (
        <section class="card empty">
          <Icon name="network" />
          <h2>No such cluster</h2>
          <p class="muted">It may have been deleted. Choose one above.</p>
        </section>
      )}
    </>
  );
}

function Details({ cluster, status }: { cluster: Cluster; status: Status }) {
  const { data: activity = noActivity } = useLive<Activity>(route`clusters/${cluster.id}/activity`);
  const busy = cluster.nodes.filter(({ state }) => state === "busy").length;
  return (
    <>
      <Approvals cluster={cluster} />
      <div class="columns">
        <section class="card padded throughput" aria-label="Throughput">
          <header class="row">
            <p class="headline">
              <b>{rate(cluster.fps)}</b> fps on {count(busy, "node")}
            </p>
            <SizeControl cluster={cluster} />
          </header>
          <LoadGauge load={cluster.load} />
          <Throughput samples={activity.samples} />
        </section>
        <Invitation cluster={cluster} />
      </div>
      <Nodes cluster={cluster} />
      <GopLanes gops={activity.gops} nodes={cluster.nodes} />
      <div class="columns">
        <Log events={activity.events} />
        <Appliances status={status} />
      </div>
    </>
  );
}

async function createCluster(form: FormData) {
  const { id } = await change<Cluster>("POST", "clusters", { name: form.get("name") });
  location.hash = clusterLink(id);
}

function NewCluster() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="button" onClick={() => setOpen(true)}>
        <Icon name="plus" /> New cluster
      </button>
      {open && (
        <FormDialog title="New cluster" verb="Create cluster" onSubmit={createCluster} onClose={() => setOpen(false)}>
          <Field label="Name" hint="A cluster has its own nodes and cameras, and sees nothing of another’s.">
            <input name="name" required autocomplete="off" data-first-focus />
          </Field>
        </FormDialog>
      )}
    </>
  );
}

function DeleteCluster({ cluster }: { cluster: Cluster }) {
  async function remove() {
    await change("DELETE", route`clusters/${cluster.id}`);
    location.hash = clusterLink("default");
  }
  return (
    <ConfirmButton
      icon="trash"
      verb="Delete cluster"
      question={`Delete ${cluster.name}?`}
      consequence="Its nodes are sent away, and its join link stops working. Its cameras must be removed first."
      action={remove}
    />
  );
}

import { useEffect, useState } from "preact/hooks";
import { Banner, Brand, IconButton } from "../shared/controls.tsx";
import { request } from "../shared/request.ts";
import { useAction } from "../shared/useAction.ts";
import { alertsLink, type Alert } from "./alerts/alerts.ts";
import { AlertBanner, AlertsPage } from "./alerts/AlertsPage.tsx";
import { AudiencePage } from "./audience/AudiencePage.tsx";
import { audienceLink } from "./audience/report.ts";
import { CamerasPage } from "./cameras/CamerasPage.tsx";
import { ClusterPage } from "./cluster/ClusterPage.tsx";
import { OverloadBanners } from "./cluster/Load.tsx";
import { PosterPage } from "./cluster/PosterPage.tsx";
import { awaitingApproval } from "./cluster/summaries.ts";
import { JobsPage } from "./jobs/JobsPage.tsx";
import { useUploads } from "./jobs/useUploads.ts";
import { camerasLink, clusterLink, jobsLink, posterLink, topologyLink } from "./links.ts";
import { useLive } from "./live.ts";
import { RecordingsPage } from "./recordings/RecordingsPage.tsx";
import { recordingsLink } from "./recordings/spans.ts";
import { TopologiesPage } from "./topologies/TopologiesPage.tsx";
import type { Camera, Cluster, Status } from "./types.ts";

const sections = {
  Cameras: camerasLink,
  Audience: audienceLink,
  Alerts: alertsLink,
  Recordings: recordingsLink,
  Cluster: clusterLink("default"),
  Jobs: jobsLink,
  Topologies: topologyLink(""),
};

function sectionOf(fragment: string): keyof typeof sections {
  if (fragment === jobsLink) return "Jobs";
  if (fragment.startsWith(sections.Topologies)) return "Topologies";
  if (fragment === alertsLink) return "Alerts";
  if (fragment.startsWith(audienceLink)) return "Audience";
  if (fragment.startsWith(recordingsLink)) return "Recordings";
  return fragment.startsWith(clusterLink("")) ? "Cluster" : "Cameras";
}

function useFragment(): string {
  const [fragment, setFragment] = useState(location.hash);
  useEffect(() => {
    const follow = () => {
      setFragment(location.hash);
      scrollTo(0, 0);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return fragment;
}

async function signOut() {
  await request("DELETE", "session");
  location.replace("/signin");
}

export function App() {
  const status = useLive<Status>("status");
  const cameras = useLive<Camera[]>("cameras");
  const clusters = useLive<Cluster[]>("clusters");
  const alerts = useLive<Alert[]>("alerts").data ?? [];
  const active = alerts.filter(({ cleared }) => !cleared);
  const leaving = useAction();
  const fragment = useFragment();
  const uploads = useUploads();
  const section = sectionOf(fragment);
  const error = status.error ?? cameras.error ?? clusters.error;
  const waiting = awaitingApproval(clusters.data ?? []).length;

  useEffect(() => {
    document.title = `${section} · Mobile Storm`;
  }, [section]);

  return (
    <>
      <header class="masthead">
        <Brand />
        <nav aria-label="Pages">
          {Object.entries(sections).map(([name, link]) => (
            <a key={name} href={link} aria-current={name === section ? "page" : undefined}>
              {name}
              {name === "Cluster" && waiting > 0 && (
                <span class="tally" title="Nodes that wait for approval">
                  {waiting}
                </span>
              )}
              {name === "Alerts" && active.length > 0 && <span class="tally">{active.length}</span>}
            </a>
          ))}
        </nav>
        <IconButton icon="exit" label="Sign out" onClick={() => leaving.run(signOut)} />
      </header>
      <main class="page stack">
        <Banner message={error ? `${error} What is shown here is out of date.` : leaving.error} />
        {status.data?.notices.map((notice) => (
          <Banner key={notice} tone="warn" message={notice} />
        ))}
        {status.data && cameras.data && clusters.data && (
          <div class={error ? "stack outdated" : "stack"}>
            <OverloadBanners clusters={clusters.data} />
            {section !== "Alerts" && <AlertBanner active={active} />}
            {section === "Alerts" ? (
              <AlertsPage alerts={alerts} />
            ) : section === "Jobs" ? (
              <JobsPage clusters={clusters.data} uploads={uploads} />
            ) : (
              <Page fragment={fragment} status={status.data} cameras={cameras.data} clusters={clusters.data} />
            )}
          </div>
        )}
      </main>
    </>
  );
}

function Page(props: { fragment: string; status: Status; cameras: Camera[]; clusters: Cluster[] }) {
  const { fragment, status, cameras, clusters } = props;
  const linked = (link: (id: string) => string) => clusters.find(({ id }) => link(id) === fragment);
  const advertised = linked(posterLink);
  if (advertised) return <PosterPage cluster={advertised} />;
  if (sectionOf(fragment) === "Audience") return <AudiencePage fragment={fragment} cameras={cameras} />;
  if (sectionOf(fragment) === "Recordings") return <RecordingsPage fragment={fragment} cameras={cameras} clusters={clusters} />;
  if (sectionOf(fragment) === "Topologies") return <TopologiesPage fragment={fragment} />;
  if (sectionOf(fragment) === "Cluster") {
    return <ClusterPage status={status} clusters={clusters} cluster={linked(clusterLink)} />;
  }
  return <CamerasPage status={status} cameras={cameras} clusters={clusters} />;
}

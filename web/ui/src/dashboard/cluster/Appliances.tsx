import { Badge } from "../../shared/controls.tsx";
import { Readings } from "../Readings.tsx";
import type { Status } from "../types.ts";

export function Appliances({ status }: { status: Status }) {
  return (
    <section class="card stack padded">
      <h2>Appliances</h2>
      {status.appliances.map(({ id, name, site, url, leader, self }) => (
        <div key={id} class="titled">
          <p>
            {self ? <b>{name}</b> : <a href={url}>{name}</a>}
            <br />
            <span class="muted small">
              {[self && "This one", site && status.appliances.length > 1 && `Site: ${site}`]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </p>
          {leader ? <Badge word="Leads as Nimbus" tone="good" /> : <Badge word="Follows" tone="idle" />}
        </div>
      ))}
      <Readings
        readings={[
          ["Store", status.store === "zookeeper" ? "ZooKeeper" : "Embedded"],
          ["Detector", status.detector],
          ["Version", status.version],
        ]}
      />
    </section>
  );
}

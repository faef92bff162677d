import { useState } from "preact/hooks";
import { Banner, Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { topologyLink } from "../links.ts";
import { change } from "../live.ts";
import type { Graph } from "./types.ts";

export function Controls({ graph }: { graph: Graph }) {
  const [rebalancing, setRebalancing] = useState(false);
  const { error, run } = useAction();
  const path = route`topologies/${graph.name}`;
  const paused = graph.state === "paused";
  const going = graph.state !== "finished" && graph.state !== "failed";
  const bolts = graph.components.filter(({ home }) => !home);

  function rebalance(form: FormData) {
    const asked = bolts.map((bolt, index) => ({ ...bolt, most: Number(form.get(`tasks${index}`)) }));
    const changed = asked.filter(({ most, most_tasks }) => most !== most_tasks);
    return change("PATCH", path, { tasks: Object.fromEntries(changed.map(({ name, most }) => [name, most])) });
  }

  async function kill() {
    await change("DELETE", path);
    location.hash = topologyLink("");
  }

  return (
    <>
      <div class="row push">
        {going && (
          <button type="button" class="button" onClick={() => run(() => change("PATCH", path, { paused: !paused }))}>
            <Icon name={paused ? "play" : "pause"} /> {paused ? "Resume" : "Pause"}
          </button>
        )}
        {graph.kind === "user" && going && bolts.length > 0 && (
          <button type="button" class="button" onClick={() => setRebalancing(true)}>
            <Icon name="network" /> Rebalance
          </button>
        )}
        {graph.kind === "user" && (
          <ConfirmButton
            icon="trash"
            verb="Kill"
            question={`Kill ${graph.name}?`}
            consequence="It stops, and its code and outputs are deleted from the appliance and the nodes."
            action={kill}
          />
        )}
      </div>
      <Banner message={error} />
      {rebalancing && (
        <FormDialog title="Rebalance" verb="Rebalance" onSubmit={rebalance} onClose={() => setRebalancing(false)}>
          <p>The most tasks that each bolt may have. What a task holds in memory does not move with its work.</p>
          <div class="pair">
            {bolts.map(({ name, most_tasks }, index) => (
              <Field key={name} label={name}>
                <input name={`tasks${index}`} type="number" min="1" placeholder="All executors" defaultValue={most_tasks || ""} />
              </Field>
            ))}
          </div>
        </FormDialog>
      )}
    </>
  );
}

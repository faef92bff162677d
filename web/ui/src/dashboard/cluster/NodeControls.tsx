import { useState } from "preact/hooks";
import { Banner, Switch } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { change } from "../live.ts";
import type { Node } from "../types.ts";

type Standing = Partial<Pick<Node, "approved" | "trusted" | "paused">>;

/** What the operator decides about a node. */
export function NodeControls({ cluster, node }: { cluster: string; node: Node }) {
  const [askingTrust, setAskingTrust] = useState(false);
  const { error, run } = useAction();
  const path = route`clusters/${cluster}/nodes/${node.id}`;
  const amend = (standing: Standing) => change("PATCH", path, standing);

  return (
    <footer class="row">
      <Banner message={error} />
      {node.approved ? (
        <button type="button" class="button" onClick={() => run(() => amend({ paused: !node.paused }))}>
          <Icon name={node.paused ? "play" : "pause"} /> {node.paused ? "Resume" : "Pause"}
        </button>
      ) : (
        <button type="button" class="button primary" onClick={() => run(() => amend({ approved: true }))}>
          <Icon name="check" /> Approve
        </button>
      )}
      <Switch
        label="Trusted"
        on={node.trusted}
        onToggle={(on) => (on ? setAskingTrust(true) : run(() => amend({ trusted: false })))}
      />
      {(!node.appliance || node.state === "lost") && (
        <div class="push">
          <ConfirmButton
            icon="trash"
            iconOnly
            verb="Remove node"
            question={`Remove ${node.name}?`}
            consequence="Its work moves to the other nodes. To stop its owner from joining again, also renew the join link or require approval."
            action={() => change("DELETE", path)}
          />
        </div>
      )}
      {askingTrust && (
        <FormDialog
          title={`Trust ${node.name}?`}
          verb="Trust node"
          onSubmit={() => amend({ trusted: true })}
          onClose={() => setAskingTrust(false)}
        >
          <p>
            It will be sent the clear video of cameras in privacy mode. A node chooses its own name, so check with its
            owner that this one is theirs. Its id is <code>{node.id}</code>.
          </p>
        </FormDialog>
      )}
    </footer>
  );
}

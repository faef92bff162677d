import { useState } from "preact/hooks";
import { Banner, Copyable, Switch } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { request, route } from "../../shared/request.ts";
import { joinCommand } from "../../shared/text.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton } from "../Dialog.tsx";
import { posterLink } from "../links.ts";
import { change } from "../live.ts";
import { QrCode } from "../QrCode.tsx";
import type { Cluster, PhoneTest } from "../types.ts";
import { LoopbackWarning } from "./LoopbackWarning.tsx";
import { PhoneTestDialog } from "./PhoneTestDialog.tsx";

/** The ways into a cluster. */
export function Invitation({ cluster }: { cluster: Cluster }) {
  const [test, setTest] = useState<string>();
  const { error, run } = useAction();
  const startTest = async () => setTest((await request<PhoneTest>("POST", "phone-tests")).id);
  return (
    <section class="card stack tight padded invitation">
      <header class="titled">
        <h2>Add a node</h2>
        <ConfirmButton
          icon="renew"
          iconOnly
          verb="Renew join link"
          question="Renew the join link?"
          consequence="The present link, its QR code and any printed poster stop admitting nodes. Those that have joined stay."
          action={() => change("POST", route`clusters/${cluster.id}/join-link`)}
        />
      </header>
      <LoopbackWarning url={cluster.join_url} />
      <QrCode text={cluster.join_url} label="QR code of the join link" />
      <p class="muted small">Scan it with a phone, or run this on a computer. A node sees the video that it works on.</p>
      <Copyable text={joinCommand(cluster.join_url)} what="the join command" />
      <Switch
        label="New nodes need approval"
        on={cluster.require_approval}
        onToggle={(on) => run(() => change("PATCH", route`clusters/${cluster.id}`, { require_approval: on }))}
      />
      <footer class="row">
        <Banner message={error} />
        <button type="button" class="button" onClick={() => run(startTest)}>
          <Icon name="phone" /> Test with your phone
        </button>
        <a class="button" href={posterLink(cluster.id)}>
          <Icon name="print" /> Poster
        </a>
      </footer>
      {test && <PhoneTestDialog id={test} onClose={() => setTest(undefined)} />}
    </section>
  );
}

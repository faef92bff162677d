import { useRef, useState } from "preact/hooks";
import { Banner, IconButton } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { useAction } from "../../shared/useAction.ts";
import { change } from "../live.ts";
import type { Cluster, Size } from "../types.ts";

export function SizeControl({ cluster }: { cluster: Cluster }) {
  // Quick presses count from the size last asked for, and are sent in order.
  const [asked, setAsked] = useState<Size>();
  const sendingRef = useRef<Promise<unknown>>(Promise.resolve());
  const { error, run } = useAction();
  const size = asked ?? cluster.size;
  const present = cluster.nodes.filter(({ state }) => state !== "lost").length;
  const number = size === "all" ? present : size;

  function resize(to: Size) {
    setAsked(to);
    const send = () => change("PATCH", route`clusters/${cluster.id}`, { size: to });
    const sent = sendingRef.current.then(send, send).finally(() => {
      if (sendingRef.current === sent) setAsked(undefined);
    });
    sendingRef.current = sent;
    run(() => sent);
  }

  return (
    <>
      <fieldset class="row push" aria-label="Size">
        <span class="muted small">Nodes to use</span>
        <span class="stepper">
          <IconButton icon="minus" label="Use fewer nodes" disabled={number <= 1} onClick={() => resize(number - 1)} />
          <output>{size === "all" ? "All" : size}</output>
          <IconButton icon="plus" label="Use more nodes" disabled={size === "all"} onClick={() => resize(number + 1)} />
        </span>
        <button type="button" class="button" onClick={() => resize(size === "all" ? Math.max(present, 1) : "all")}>
          {size === "all" ? "Set a limit" : "Use all"}
        </button>
      </fieldset>
      <Banner message={error} />
    </>
  );
}

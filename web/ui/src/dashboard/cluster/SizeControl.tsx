import { useRef, useState } from "preact/hooks";
import { Banner, IconButton } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { useAction } from "../../shared/useAction.ts";
import { change } from "../live.ts";
import type { Cluster, Size } from "../types.ts";

const modes: { label: string; hint: string; to?: Size }[] = [
  { label: "All", hint: "Give work to every node", to: "all" },
  { label: "Auto", hint: "Use the fewest nodes that keep up, and spare batteries", to: "auto" },
  { label: "Fixed", hint: "Use a set number of nodes" },
];

export function SizeControl({ cluster }: { cluster: Cluster }) {
  // Quick presses count from the size last asked for, and are sent in order.
  const [asked, setAsked] = useState<Size>();
  const sendingRef = useRef<Promise<unknown>>(Promise.resolve());
  const { error, run } = useAction();
  const size = asked ?? cluster.size;
  const busy = cluster.nodes.filter(({ state }) => state === "busy").length;
  const number = typeof size === "number" ? size : busy;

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
      <fieldset class="row size-control" aria-label="Nodes to use">
        <span class="muted small">Nodes to use</span>
        <span class="segments">
          {modes.map(({ label, hint, to }) => (
            <button
              key={label}
              type="button"
              title={hint}
              aria-pressed={to ? size === to : typeof size === "number"}
              onClick={() => resize(to ?? Math.max(number, 1))}
            >
              {label}
            </button>
          ))}
        </span>
        <span class="stepper">
          <IconButton icon="minus" label="Use fewer nodes" disabled={number <= 1} onClick={() => resize(number - 1)} />
          <output>{number}</output>
          <IconButton icon="plus" label="Use more nodes" disabled={size === "all"} onClick={() => resize(number + 1)} />
        </span>
      </fieldset>
      <Banner message={error} />
    </>
  );
}

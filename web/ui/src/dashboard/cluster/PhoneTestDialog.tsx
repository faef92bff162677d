import { useEffect, useState } from "preact/hooks";
import { Banner, Copyable } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { type Step, Steps } from "../../shared/Steps.tsx";
import { Dialog } from "../Dialog.tsx";
import { useLive } from "../live.ts";
import { QrCode } from "../QrCode.tsx";
import type { PhoneTest } from "../types.ts";

const stages: PhoneTest["stage"][] = ["awaited", "arrived", "secure", "connected"];

/** How long a phone may stay at a stage before the causes are shown unasked. */
const patienceMs = 15_000;

export function PhoneTestDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const { data: test, error } = useLive<PhoneTest>(route`phone-tests/${id}`);
  return (
    <Dialog title="Test with your phone" onClose={onClose}>
      <Banner message={error} />
      {test && (
        <>
          <p>Put a phone on the Wi-Fi that guests will use, and scan this. It is sent no video.</p>
          <div class="pair">
            <QrCode text={test.url} label="QR code of the test" />
            <Steps steps={stepsOf(test)} />
          </div>
          <Copyable text={test.url} what="the test’s link" />
          {test.stage === "connected" ? <Outcome test={test} /> : <Causes key={test.stage} test={test} />}
          {test.unfit && <Banner tone="warn" message={`That phone cannot be a node. It says: ${test.unfit}`} />}
        </>
      )}
    </Dialog>
  );
}

function stepsOf({ stage, address, protocol, unfit }: PhoneTest): Step[] {
  const by = (needed: PhoneTest["stage"]) => (stages.indexOf(stage) >= stages.indexOf(needed) ? "done" : "pending");
  return [
    { label: `Reaches this computer${address && `, from ${address}`}`, state: by("arrived") },
    { label: "Opens the secure page", state: by("secure") },
    { label: "Can work as a node", state: unfit ? "failed" : by("secure") },
    { label: `Connects for video${protocol && `, by ${protocol.toUpperCase()}`}`, state: by("connected") },
  ];
}

function Outcome({ test }: { test: PhoneTest }) {
  if (test.advice.length === 0) return <Banner tone="good" message="The network is ready for guests’ phones." />;
  return (
    <>
      {test.advice.map((caveat) => (
        <Banner key={caveat} tone="warn" message={caveat} />
      ))}
    </>
  );
}

function Causes({ test }: { test: PhoneTest }) {
  const [overdue, setOverdue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setOverdue(true), patienceMs);
    return () => clearTimeout(timer);
  }, []);
  return (
    <details open={overdue}>
      <summary>{test.stage === "awaited" ? "If no phone arrives" : "If it gets no further"}</summary>
      <ol class="advice small">
        {test.advice.map((cause) => (
          <li key={cause}>{cause}</li>
        ))}
      </ol>
    </details>
  );
}

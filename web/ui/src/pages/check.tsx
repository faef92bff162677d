import "../styles/base.css";
import { useEffect, useState } from "preact/hooks";
import { whyUnsupported } from "../node/support.ts";
import { Banner, Brand } from "../shared/controls.tsx";
import { mountWithSecret } from "../shared/mount.ts";
import { exchange } from "../shared/request.ts";
import { Steps } from "../shared/Steps.tsx";
import { useAction } from "../shared/useAction.ts";

const connectMs = 15_000;

/** Tells the appliance that this phone is here, and connects to it as a node, a camera or a viewer would. */
async function connect(unfit: string): Promise<void> {
  const report = (offer = "") => exchange<{ answer: string }>("POST", location.pathname, { offer, unfit });
  if (typeof RTCPeerConnection === "undefined") {
    await report();
    throw new Error("This browser has WebRTC turned off, so video cannot reach it.");
  }
  const peer = new RTCPeerConnection();
  const channel = peer.createDataChannel("test");
  try {
    await peer.setLocalDescription();
    const { answer } = await report(peer.localDescription?.sdp);
    await new Promise((resolve, reject) => {
      channel.addEventListener("open", resolve);
      setTimeout(reject, connectMs, new Error("Video cannot get through. The dashboard lists the likely causes."));
      peer.setRemoteDescription({ type: "answer", sdp: answer }).catch(reject);
    });
  } finally {
    peer.close();
  }
}

function Check() {
  const [unfit, setUnfit] = useState<string>();
  const [connected, setConnected] = useState(false);
  const { error, run } = useAction();
  useEffect(() => {
    run(async () => {
      const reason = (await whyUnsupported()) ?? "";
      setUnfit(reason);
      await connect(reason);
      setConnected(true);
    });
  }, [run]);

  const fitness = unfit ? "failed" : "done";
  const unconnected = error ? "failed" : "pending";
  return (
    <main class="sheet stack">
      <Brand />
      <div class="card stack">
        <h1>Testing this phone</h1>
        <Steps
          steps={[
            { label: "Reaches the appliance", state: "done" },
            { label: "Opens the secure page", state: "done" },
            { label: "Can work as a node", state: unfit === undefined ? "pending" : fitness },
            { label: "Connects for video", state: connected ? "done" : unconnected },
          ]}
        />
        <Banner tone="warn" message={unfit} />
        <Banner message={error} />
        {connected && <Banner tone="good" message="This phone gets through. You can close this page." />}
        {error && (
          <button type="button" class="button" onClick={() => location.reload()}>
            Try again
          </button>
        )}
      </div>
    </main>
  );
}

mountWithSecret("Test", <Check />);

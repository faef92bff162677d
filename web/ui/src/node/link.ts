import type { End, Stream } from "./stream.ts";

/** The largest message that the appliance reads. */
const chunkSize = 16 << 10;
/** Less than the supervisor's patience, so that a link it has given up never opens later. */
const connectMs = 8000;
const lingerMs = 1000;

export interface Destination {
  /** Where the offer is posted. */
  url: string;
  token: string;
  certificate: RTCCertificate;
}

/** Carries a stream over a new data channel until either ends. onFailure hears why one could not be opened. */
export async function carry(stream: Stream, to: Destination, onFailure: (reason: string) => void): Promise<void> {
  const peer = new RTCPeerConnection({ certificates: [to.certificate] });
  const channel = peer.createDataChannel("link");
  channel.binaryType = "arraybuffer";
  channel.addEventListener("message", ({ data }) => stream.write(new Uint8Array(data)));
  const lose = () => stream.close({ message: "the connection was lost" });
  channel.addEventListener("close", lose);
  peer.addEventListener("connectionstatechange", () => peer.connectionState === "failed" && lose());
  // The appliance then moves this node's work at once, and does not wait to miss it.
  const hangUp = () => {
    peer.close();
    lose();
  };
  addEventListener("pagehide", hangUp);

  const failure = await open(peer, channel, to);
  if (failure) {
    onFailure(failure.message);
    stream.close(failure);
  } else {
    await send(stream, channel);
  }
  removeEventListener("pagehide", hangUp);
  hangUp();
}

/** The offer goes without candidates: the appliance learns our address from the first check. */
async function open(peer: RTCPeerConnection, channel: RTCDataChannel, to: Destination): Promise<End | undefined> {
  const signal = AbortSignal.timeout(connectMs);
  try {
    await peer.setLocalDescription();
    const response = await fetch(to.url, {
      method: "POST",
      headers: { "Content-Type": "application/sdp", Authorization: `Bearer ${to.token}` },
      body: peer.localDescription?.sdp,
      signal,
    });
    if (!response.ok) return { message: (await response.json()).error, lasting: response.status === 401 };
    await peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
  } catch {
    return { message: "The organiser’s computer is not answering. Check that you are on the event’s Wi-Fi." };
  }
  await nextEvent(channel, "open", signal);
  if (channel.readyState === "open") return undefined;
  return { message: "This network does not let video through. Ask the organiser to open the WebRTC port." };
}

async function send(stream: Stream, channel: RTCDataChannel): Promise<void> {
  try {
    for (;;) channel.send(await stream.read(chunkSize));
  } catch {
    // One end has closed. Closing the channel before its connection lets a goodbye arrive.
    if (channel.readyState !== "open") return;
    channel.close();
    await nextEvent(channel, "close", AbortSignal.timeout(lingerMs));
  }
}

/** Waits for an event, but no longer than until the signal aborts. */
function nextEvent(target: EventTarget, type: string, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    signal.addEventListener("abort", resolve);
    target.addEventListener(type, resolve, { signal });
  });
}

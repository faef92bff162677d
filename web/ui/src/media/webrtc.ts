import { type Caption, Captions } from "./captions.ts";
import { type Path, Unfit } from "./path.ts";
import { Refused, Session } from "./session.ts";

/** Long enough to fall back from UDP to TCP, and short because another path is waiting. */
const connectMs = 4000;
/** A decoder that has had this many pictures and given none back is not going to. */
const hopeless = 60;

type StampedFrame = VideoFrame & { metadata(): { rtpTimestamp?: number } };

/** The element's present frame, in a browser whose frames carry their metadata. */
function hold(video: HTMLVideoElement): StampedFrame | undefined {
  const stamped = globalThis.VideoFrame && "metadata" in VideoFrame.prototype;
  try {
    return stamped ? (new VideoFrame(video) as StampedFrame) : undefined;
  } catch {
    return undefined; // It has just left the page.
  }
}

/** Plays by WHEP, with each picture's caption from a data channel. */
export const playByWebRtc: Path = async (url, sink, signal) => {
  if (!globalThis.RTCPeerConnection) throw new Unfit();
  const { video } = sink;
  const session = new Session(url, signal);
  const captions = new Captions();
  let held: StampedFrame | undefined;
  const show = (timestamp: number | undefined) =>
    sink.show({ image: held ?? video, width: video.videoWidth, height: video.videoHeight }, captions.at(timestamp));
  // A caption is of no use once its picture has gone, so none may hold up the next.
  const channel = session.peer.createDataChannel("captions", { ordered: false, maxPacketLifeTime: 500 });
  channel.addEventListener("message", ({ data }) => {
    const caption = JSON.parse(data) as Caption & { rtp: number };
    captions.add(caption.rtp, caption);
    // A busy page may get the picture first, and its boxes would flicker.
    if (held?.metadata().rtpTimestamp === caption.rtp) show(caption.rtp);
  });
  const receive = (kind: string) => session.peer.addTransceiver(kind, { direction: "recvonly" }).receiver;
  const receiver = receive("video");
  video.srcObject = new MediaStream([receiver.track]);
  // Left to autoplay, Chromium keeps an element paused until it has seen it in view, and gives no pixels while it is.
  video.play().catch(() => {}); // Autoplay remains, where this is refused.
  sink.speaker.playTrack(receive("audio").track);

  let nextFrame = 0;
  const awaitFrame = () => {
    nextFrame = video.requestVideoFrameCallback((_, { rtpTimestamp }) => {
      awaitFrame();
      // Chromium may announce a first frame before the element will part with it, which would be painted black.
      if (video.readyState < video.HAVE_CURRENT_DATA) return;
      // On a busy page the element has moved on since the callback was due. A frame taken from it cannot.
      held?.close();
      held = hold(video);
      // Where a frame does not say its timestamp, the receiver's latest is the nearest that there is.
      show(held?.metadata().rtpTimestamp ?? rtpTimestamp ?? receiver.getSynchronizationSources()[0]?.rtpTimestamp);
    });
  };
  awaitFrame();

  let soundPackets = 0;
  const review = (entry: RTCInboundRtpStreamStats) => {
    if (entry.type !== "inbound-rtp") return;
    if (entry.framesDecoded === 0 && (entry.framesReceived ?? 0) > hopeless && !document.hidden) throw new Unfit();
    if (entry.kind !== "audio" || (entry.packetsReceived ?? 0) === soundPackets) return;
    soundPackets = entry.packetsReceived ?? 0;
    sink.heard();
  };
  try {
    await session.open();
    return await session.watch((stats) => {
      sink.connected();
      for (const entry of stats.values()) review(entry);
    }, connectMs);
  } catch (error) {
    throw error instanceof Refused && !error.forKey ? new Unfit() : error;
  } finally {
    session.close();
    video.cancelVideoFrameCallback(nextFrame);
    video.srcObject = null;
    held?.close();
    held = undefined;
  }
};

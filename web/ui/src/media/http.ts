import { MessageReader } from "./messages.ts";
import { type Path, type Sink, Unfit } from "./path.ts";
import { Projector } from "./projector.ts";
import { failure, silenceMs, unreachable } from "./session.ts";

/** Over HTTP/1.1 a browser opens six connections to a host, for all its tabs, and the API needs some. */
const plainStreams = 4;

/** Plays an HTTP stream with WebCodecs, which takes B-frames and needs no port but the page's own. */
export const playByHttp: Path = async (url, sink, signal) => {
  if (!globalThis.VideoDecoder) throw new Unfit();
  const { supported } = await VideoDecoder.isConfigSupported({ codec: "avc1.42e01f" });
  url.searchParams.set("codec", supported ? "h264" : "vp8");
  if (location.protocol === "https:") return receive(url, sink, signal);
  for (let slot = 0; slot < plainStreams; slot++) {
    await navigator.locks.request(`stream ${slot}`, { ifAvailable: true }, (lock) => lock && receive(url, sink, signal));
  }
  throw new Unfit();
};

async function receive(url: URL, sink: Sink, signal: AbortSignal): Promise<never> {
  const ended = new AbortController();
  signal.addEventListener("abort", () => ended.abort(), { signal: ended.signal });
  let silence = 0;
  const heard = () => {
    clearTimeout(silence);
    silence = setTimeout(() => ended.abort(), silenceMs);
  };
  // Only the last resort may do without sound that the viewer has asked for.
  const projector = new Projector(sink, !url.searchParams.has("video"), (error) => ended.abort(error));
  try {
    signal.throwIfAborted();
    heard();
    const response = await fetch(url, { signal: ended.signal }).catch(unreachable);
    if (!response.ok || !response.body) throw await failure(response);
    sink.connected();
    const body = response.body.getReader();
    for (const messages = new MessageReader(); ; heard()) {
      const { value } = await body.read().catch(() => ({ value: undefined }));
      if (!value && sink.playsOut) await projector.playOut(ended.signal);
      if (ended.signal.reason instanceof Unfit) throw ended.signal.reason;
      if (!value) throw new Error("The connection to the appliance was lost.");
      for (const message of messages.read(value)) projector.add(message);
    }
  } finally {
    clearTimeout(silence);
    ended.abort();
    projector.close();
  }
}

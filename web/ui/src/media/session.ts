/** The appliance will not take this session, so trying again is of no use. */
export class Refused extends Error {
  /** Whether it is the link that is refused, and not what the browser offers. */
  readonly forKey: boolean;

  constructor(forKey: boolean, message: string) {
    super(message);
    this.forKey = forKey;
  }
}

/** The appliance answered, and yet WebRTC did not connect. */
export class Blocked extends Error {}

export interface Handlers {
  /** Adds tracks and channels to each new connection. */
  prepare(peer: RTCPeerConnection): void | Promise<void>;
  /** Called twice a second while connected. */
  connected(stats: RTCStatsReport): void;
  /** Called before each new attempt, with a sentence that says why. */
  lost(reason: string): void;
}

const pollMs = 500;
const answerMs = 5000;
/** The appliance sends a report every second. A browser would take five to notice that it is gone. */
export const silenceMs = 3000;
const maxRetryMs = 2000;

/** Waits, but no longer than until the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", done);
  });
}

/** Holds a WHIP session until the signal aborts, opening a new one after each drop. It throws only Refused. */
export async function stayConnected(url: string, signal: AbortSignal, handlers: Handlers): Promise<void> {
  for (let retryMs = 0; !signal.aborted; retryMs = Math.min(2 * retryMs + 250, maxRetryMs)) {
    const session = new Session(url, signal);
    try {
      await handlers.prepare(session.peer);
      await session.open();
      await session.watch((stats) => {
        retryMs = 0;
        handlers.connected(stats);
      });
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refused) throw error;
      handlers.lost((error as Error).message);
    } finally {
      session.close();
    }
    await pause(retryMs, signal);
  }
}

/** One peer connection and its resource on the appliance (RFC 9725). */
export class Session {
  readonly peer = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  readonly #url: URL;
  readonly #closed = new AbortController();
  #resource: URL | undefined;

  constructor(url: string | URL, signal: AbortSignal) {
    this.#url = new URL(url, location.href);
    const untilClosed = { signal: this.#closed.signal };
    signal.addEventListener("abort", () => this.close(), untilClosed);
    addEventListener("pagehide", () => this.close(), untilClosed);
  }

  /** The offer goes without candidates: the appliance learns our address from the first check. */
  async open(): Promise<void> {
    await this.peer.setLocalDescription();
    const response = await fetch(this.#url, {
      method: "POST",
      headers: { "Content-Type": "application/sdp" },
      body: this.peer.localDescription?.sdp,
      signal: AbortSignal.timeout(answerMs),
    }).catch(unreachable);
    if (!response.ok) throw await failure(response);
    this.#resource = new URL(response.headers.get("Location") ?? "", this.#url);
    await this.peer.setRemoteDescription({ type: "answer", sdp: await response.text() });
  }

  /** Reports until the connection is lost, and then throws. */
  async watch(report: (stats: RTCStatsReport) => void, connectMs = 8000): Promise<never> {
    let heardAt = performance.now();
    let heard = 0;
    let connected = this.peer.connectionState === "connected";
    // A session may connect and be cut off between two looks at it.
    this.peer.addEventListener("connectionstatechange", () => (connected ||= this.peer.connectionState === "connected"));
    for (;;) {
      await pause(pollMs, this.#closed.signal);
      const transport = this.peer.getReceivers()[0]?.transport?.state;
      if (this.#closed.signal.aborted || transport === "closed" || this.peer.connectionState === "failed") break;
      if (this.peer.connectionState === "connected") {
        const stats = await this.peer.getStats();
        if (this.#closed.signal.aborted) break;
        const bytes = bytesReceived(stats);
        if (bytes !== heard) [heard, heardAt] = [bytes, performance.now()];
        report(stats);
      }
      if (performance.now() - heardAt > (connected ? silenceMs : connectMs)) break;
    }
    throw connected
      ? new Error("The connection to the appliance was lost.")
      : new Blocked("Video cannot get through. Check that no firewall blocks the appliance's WebRTC port.");
  }

  close(): void {
    this.#closed.abort();
    this.peer.close();
    // If this does not arrive, the appliance times the session out.
    if (this.#resource) fetch(this.#resource, { method: "DELETE", keepalive: true }).catch(() => {});
    this.#resource = undefined;
  }
}

function bytesReceived(stats: RTCStatsReport): number {
  let bytes = 0;
  stats.forEach((entry: RTCIceCandidatePairStats) => {
    if (entry.type === "candidate-pair") bytes += entry.bytesReceived ?? 0;
  });
  return bytes;
}

export function unreachable(): never {
  throw new Error("The appliance is not answering. Check that it is running and on this network.");
}

export async function failure(response: Response): Promise<Error> {
  const reply: { error?: string } = await response.json().catch(() => ({}));
  const message = reply.error ?? `The appliance answered with status ${response.status}.`;
  const forKey = [401, 403].includes(response.status);
  return forKey || [400, 406].includes(response.status) ? new Refused(forKey, message) : new Error(message);
}

import { get, set } from "idb-keyval";

const day = 24 * 60 * 60 * 1000;

/** A node's key, which no script can read. The node's id comes from the fingerprint. */
export interface Identity {
  certificate: RTCCertificate;
  fingerprint: Uint8Array;
  /** 1, unless other tabs of this browser are nodes already. */
  twin: number;
}

/** Returns the key that this browser had before, and keeps other tabs from it until the signal aborts. */
export async function claimIdentity(cluster: string, signal: AbortSignal): Promise<Identity> {
  let twin = 1;
  while (!(await lock(`${cluster} ${twin}`, signal))) twin++;
  const slot = `key ${cluster} ${twin}`;
  // A browser that stores nothing still works, as a new node on each visit.
  let certificate = await get<RTCCertificate>(slot).catch(() => undefined);
  if (!certificate || certificate.expires < Date.now() + 7 * day) {
    const algorithm = { name: "ECDSA", namedCurve: "P-256", expires: 365 * day };
    certificate = await RTCPeerConnection.generateCertificate(algorithm);
    await set(slot, certificate).catch(() => {});
  }
  return { certificate, fingerprint: await fingerprintOf(certificate), twin };
}

/** Reports false if another tab has the lock. It waits a moment, in case that is this tab before a reload. */
function lock(name: string, signal: AbortSignal): Promise<boolean> {
  const patience = new AbortController();
  return new Promise((resolve) => {
    navigator.locks
      .request(name, { signal: patience.signal }, async () => {
        resolve(true);
        if (!signal.aborted) await new Promise((release) => signal.addEventListener("abort", release));
      })
      .catch(() => resolve(!patience.signal.aborted));
    // Locks answer in order, so a slow browser is not taken for a held lock.
    void navigator.locks.query().then(
      () => setTimeout(() => patience.abort(), 300),
      () => {},
    );
  });
}

/** Read from an offer, because Firefox's certificates do not give it. */
async function fingerprintOf(certificate: RTCCertificate): Promise<Uint8Array> {
  const peer = new RTCPeerConnection({ certificates: [certificate] });
  peer.createDataChannel("");
  const { sdp } = await peer.createOffer().finally(() => peer.close());
  const digits = sdp?.match(/^a=fingerprint:sha-256 (\S+)/im)?.[1];
  if (!digits) throw new Error("This browser does not say what its key is. Try Chrome or Safari.");
  return Uint8Array.from(digits.split(":"), (pair) => parseInt(pair, 16));
}

import { keepAwake } from "../media/wakelock.ts";
import { watchBattery, watchInterruptions } from "./device.ts";
import { claimIdentity } from "./identity.ts";
import type { Invitation } from "./invitation.ts";
import { detectorName, fetchKit } from "./kit.ts";
import { carry } from "./link.ts";
import type { FromSupervisor, SupervisorStart, ToSupervisor } from "./messages.ts";
import type { Preferences } from "./preferences.ts";
import type { Progress } from "./progress.ts";
import { Stream } from "./stream.ts";
import { decodableCodecs } from "./support.ts";

/** How long Stop waits for the appliances to hear of it. */
const goodbyeMs = 2000;

type Report = (change: Partial<Progress>) => void;

/** Makes this page a node until `stop` aborts, and then says goodbye. It throws why it could not go on. */
export async function runNode(invitation: Invitation, preferences: Preferences, stop: AbortSignal, report: Report) {
  const life = new AbortController();
  life.signal.addEventListener("abort", keepAwake());
  try {
    const [kit, { certificate, fingerprint, twin }, codecs] = await Promise.all([
      fetchKit(stop, (downloaded) => report({ downloaded })),
      claimIdentity(invitation.cluster, life.signal),
      decodableCodecs(),
    ]);
    stop.throwIfAborted();
    const script = URL.createObjectURL(new Blob([kit.worker], { type: "text/javascript" }));
    const supervisor = new Worker(script, { name: "supervisor" });
    life.signal.addEventListener("abort", () => {
      supervisor.terminate();
      URL.revokeObjectURL(script);
    });

    const { name, executors, batteryFloor: battery_floor } = preferences;
    const tell = (message: SupervisorStart | ToSupervisor) => supervisor.postMessage(message, []);
    const hello = { ...invitation, name: twin > 1 ? `${name} (${twin})` : name, executors, battery_floor };
    const address = `${location.hostname}:${location.port || 443}`;
    tell({
      role: "supervisor",
      kit,
      hello: { ...hello, codecs, detector: detectorName },
      health: {},
      address,
      fingerprint,
    });
    void watchBattery(life.signal, (health) => tell({ kind: "health", health }));
    watchInterruptions(life.signal, (reason) => tell({ kind: "interruption", reason }));
    const overdue = new Promise((resolve) =>
      stop.addEventListener("abort", () => {
        tell({ kind: "stop" });
        setTimeout(resolve, goodbyeMs);
      }),
    );

    const serving = serve(supervisor, report, (to, stream) => {
      const url = to === address ? "/join/link" : `/join/link?${new URLSearchParams({ appliance: to })}`;
      return carry(stream, { url, token: invitation.token, certificate }, (linkFailure) => {
        if (to === address) report({ linkFailure });
      });
    });
    await Promise.race([serving, overdue]);
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    life.abort();
  }
}

/** Does what the supervisor asks, until it has ended and its links have closed. */
async function serve(supervisor: Worker, report: Report, dial: (address: string, stream: Stream) => Promise<void>) {
  const links = new Set<Promise<unknown>>();
  let frames = 0;
  const failure = await new Promise<string | undefined>((end) => {
    supervisor.addEventListener("error", (event) => end(event.message || "This browser would not start the work."));
    supervisor.addEventListener("message", ({ data }: MessageEvent<FromSupervisor>) => {
      if (data.kind === "ended") {
        end(data.failure);
      } else if (data.kind === "status") {
        const { status } = data;
        if (status.links > 0) report({ linkFailure: undefined });
        if (status.frames > frames) report({ workerFailure: undefined });
        frames = status.frames;
        report({ status });
      } else if (data.kind === "workerFailed") {
        report({ workerFailure: data.cause });
      } else {
        const link = dial(data.address, new Stream(data.port)).finally(() => links.delete(link));
        links.add(link);
      }
    });
  });
  if (failure) throw new Error(failure);
  await Promise.all(links);
}

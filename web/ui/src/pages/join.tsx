import "../styles/base.css";
import "../styles/join.css";
import { useEffect, useState } from "preact/hooks";
import { watchBattery } from "../node/device.ts";
import { type Invitation, parseInvitation } from "../node/invitation.ts";
import { Invite } from "../node/Invite.tsx";
import type { Health } from "../node/messages.ts";
import { loadPreferences, noteJoined, savePreferences, wasJoined } from "../node/preferences.ts";
import type { Progress } from "../node/progress.ts";
import { runNode } from "../node/run.ts";
import { Stint } from "../node/Stint.tsx";
import { whyUnsupported } from "../node/support.ts";
import { Banner, Brand } from "../shared/controls.tsx";
import { mountWithSecret } from "../shared/mount.ts";

function Join({ invitation, obstacle }: { invitation: Invitation; obstacle: string | undefined }) {
  const [preferences, setPreferences] = useState(loadPreferences);
  const [health, setHealth] = useState<Health>({});
  const [stint, setStint] = useState<{ progress: Progress; stop: () => void }>();
  const [outcome, setOutcome] = useState<{ failure?: string; frames: number }>();

  async function join() {
    const stopping = new AbortController();
    const stop = () => {
      noteJoined(false);
      stopping.abort();
    };
    let progress: Progress = { downloaded: 0 };
    let running = true;
    const report = (change: Partial<Progress>) => {
      progress = { ...progress, ...change };
      if (running) setStint({ progress, stop });
    };
    savePreferences(preferences);
    noteJoined(true);
    report({});
    const failure = await runNode(invitation, preferences, stopping.signal, report).catch(
      (error: Error) => error.message,
    );
    running = false;
    stop();
    setStint(undefined);
    setOutcome({ failure: failure ?? undefined, frames: progress.status?.frames ?? 0 });
  }

  useEffect(() => {
    const unmounted = new AbortController();
    void watchBattery(unmounted.signal, setHealth);
    if (wasJoined() && !obstacle) void join();
    return () => unmounted.abort();
    // oxlint-disable-next-line react/exhaustive-deps -- Only a page that has just loaded joins by itself.
  }, []);

  return stint ? (
    <Stint preferences={preferences} progress={stint.progress} health={health} onStop={stint.stop} />
  ) : (
    <Invite
      preferences={preferences}
      hasBattery={health.battery !== undefined}
      obstacle={obstacle}
      outcome={outcome}
      onChange={setPreferences}
      onJoin={join}
    />
  );
}

const invitation = parseInvitation(location.hash);
const obstacle = await whyUnsupported();
mountWithSecret(
  "Join",
  <main class="join">
    <Brand />
    {invitation ? (
      <Join invitation={invitation} obstacle={obstacle} />
    ) : (
      <Banner message="This link has lost its invitation. Scan the organiser’s QR code again." />
    )}
  </main>,
);

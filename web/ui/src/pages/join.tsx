import "../styles/base.css";
import { Banner, Brand, Copyable } from "../shared/controls.tsx";
import { mountWithSecret } from "../shared/mount.ts";
import { joinCommand } from "../shared/text.ts";

function Join() {
  return (
    <main class="sheet stack">
      <Brand />
      <div class="card stack">
        <h1>Lend a computer to this event</h1>
        <p>
          A computer that joins takes a share of the work of finding faces in the event’s video. Faces are found and
          followed, and nobody is identified.
        </p>
        <p>
          <b>It will see the video that it works on.</b> It will also use its processor, battery and network, and report
          its name and health to the organiser.
        </p>
        {location.hash ? (
          <div class="stack tight">
            <p>To join, run this on a computer that has Mobile Storm:</p>
            <Copyable text={joinCommand(location.href)} what="the command" whole />
            <p class="muted small">Press Ctrl+C there to leave at any time. A browser alone cannot join.</p>
          </div>
        ) : (
          <Banner message="This link has lost its invitation. Scan the organiser’s QR code again." />
        )}
      </div>
    </main>
  );
}

mountWithSecret("Join", <Join />);

import { useState } from "preact/hooks";
import { Banner, Brand, Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { clusterLink } from "../links.ts";
import { useLive } from "../live.ts";
import { QrCode } from "../QrCode.tsx";
import type { Cluster, Poster } from "../types.ts";
import { LoopbackWarning } from "./LoopbackWarning.tsx";
import { wifiCode } from "./wifi.ts";

/** What the operator adds. It stays in this page, and is sent nowhere. */
interface Wording {
  heading: string;
  network: string;
  password: string;
}

export function PosterPage({ cluster }: { cluster: Cluster }) {
  const { data: poster, error } = useLive<Poster>(route`clusters/${cluster.id}/poster`);
  const [wording, setWording] = useState<Wording>({ heading: "Lend us your phone", network: "", password: "" });
  const input = (name: keyof Wording, maxLength: number) => (
    <input
      name={name}
      autocomplete="off"
      maxLength={maxLength}
      value={wording[name]}
      onInput={({ currentTarget: { value } }) => setWording((last) => ({ ...last, [name]: value }))}
    />
  );
  if (!poster) return <Banner message={error} />;
  return (
    <div class="poster-page">
      <section class="card stack padded">
        <h1>Join poster</h1>
        <LoopbackWarning url={poster.url} />
        <Field label="Heading">{input("heading", 40)}</Field>
        <Field label="Wi-Fi name" hint="Optional. It adds a code that joins the network.">
          {input("network", 32)}
        </Field>
        <Field label="Wi-Fi password" hint="It is printed, and not saved.">
          {input("password", 63)}
        </Field>
        <p class="muted small">
          The code leads to <b>{new URL(poster.url).hostname}</b>, so print it again if that address changes or you
          renew the join link.{" "}
          {cluster.require_approval
            ? "Whoever scans it waits for your approval."
            : "Whoever scans it can join and see video, unless you require approval."}
        </p>
        <footer class="row">
          <a class="button" href={clusterLink(cluster.id)}>
            Back
          </a>
          <button type="button" class="button primary push" onClick={() => print()}>
            <Icon name="print" /> Print
          </button>
        </footer>
      </section>
      <Sheet poster={poster} wording={wording} needsApproval={cluster.require_approval} />
    </div>
  );
}

function Sheet({ poster, wording, needsApproval }: { poster: Poster; wording: Wording; needsApproval: boolean }) {
  const { heading, network, password } = wording;
  return (
    <div class="paper">
      <article class="poster" aria-label="Poster">
        <Brand />
        <h2>{heading}</h2>
        <p class="lead">It helps to find faces in this event’s video, with nothing to install.</p>
        <QrCode text={poster.url} label="QR code of the join link" />
        <div class="directions">
          <ol>
            <li>
              Join {network ? <b>{network}</b> : "the event’s Wi-Fi"}
              {network && password && (
                <>
                  , password <code>{password}</code>
                </>
              )}
            </li>
            <li>Scan the large code with your camera</li>
            {poster.certificate_warning && (
              <li>
                Go past the browser’s warning
                <small>iPhone: Show Details, visit this website. Android: Advanced, Proceed.</small>
              </li>
            )}
            <li>
              Press <b>Join</b>, and keep the page open
              {needsApproval && <small>It starts once the organiser approves it.</small>}
            </li>
          </ol>
          {network && (
            <figure>
              <QrCode text={wifiCode(network, password)} label="QR code of the Wi-Fi network" />
              <figcaption>Wi-Fi</figcaption>
            </figure>
          )}
        </div>
        <footer>
          Your phone will see the video that it works on, and will use battery. You can stop at any time. Faces are
          found, and nobody is identified.
        </footer>
      </article>
    </div>
  );
}

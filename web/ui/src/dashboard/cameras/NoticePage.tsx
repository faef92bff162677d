import { useState } from "preact/hooks";
import { Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { useLive } from "../live.ts";
import type { Recorder } from "../recordings/types.ts";
import type { Camera } from "../types.ts";
import { noticeFor } from "./notice.ts";

/** A sheet to put up where people are filmed. */
export function NoticePage({ cameras, onClose }: { cameras: Camera[]; onClose: () => void }) {
  const [contact, setContact] = useState("");
  const keptHours = useLive<Recorder>("recorder").data?.max_age_hours ?? 0;
  return (
    <>
      <header class="row notice-tools">
        <Field label="Who is responsible, and how to reach them">
          <input value={contact} onInput={(event) => setContact(event.currentTarget.value)} />
        </Field>
        <button type="button" class="button" onClick={onClose}>
          Back
        </button>
        <button type="button" class="button primary" onClick={() => print()}>
          <Icon name="print" /> Print
        </button>
      </header>
      <article class="card notice">
        <Icon name="camera" />
        <h1>Cameras are in use here</h1>
        {noticeFor(cameras, keptHours).map(({ heading, sentences }) => (
          <section key={heading}>
            <h2>{heading}</h2>
            <p>{sentences.join(" ")}</p>
          </section>
        ))}
        <section>
          <h2>Questions</h2>
          <p>{contact.trim() || "Ask the organiser."}</p>
        </section>
      </article>
    </>
  );
}

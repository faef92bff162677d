import { useState } from "preact/hooks";
import { Badge, Callout, Field } from "../../shared/controls.tsx";
import { Icon } from "../../shared/Icon.tsx";
import { route } from "../../shared/request.ts";
import { clock, count, sentence } from "../../shared/text.ts";
import { useAction } from "../../shared/useAction.ts";
import { ConfirmButton, FormDialog } from "../Dialog.tsx";
import { change, useLive } from "../live.ts";
import { alertsLink, kindNames, type Alert, type Webhook } from "./alerts.ts";

const mostLines = 3;

/** Overload and disks have banners of their own, which do not wait for an alert. */
export function AlertBanner({ active }: { active: Alert[] }) {
  const messages = active.filter(({ kind }) => kind === "zone_over_limit" || kind === "camera_down").map(({ message }) => message);
  if (messages.length === 0) return null;
  return (
    <Callout tone="bad">
      <div class="alert-lines">
        {messages.slice(0, mostLines).map((message, i) => (
          <p key={i}>{sentence(message)}</p>
        ))}
        {active.length > 1 && <a href={alertsLink}>All {active.length} alerts</a>}
      </div>
    </Callout>
  );
}

export function AlertsPage({ alerts }: { alerts: Alert[] }) {
  return (
    <div class="stack report">
      <h1>Alerts</h1>
      <ul class="card entries">
        {alerts.length === 0 && (
          <li class="muted">All is well. A zone over its limit, a camera down, an overloaded cluster or a disk filling would show here.</li>
        )}
        {alerts
          .toSorted((a, b) => Number("cleared" in a) - Number("cleared" in b))
          .map(({ id, kind, message, raised, cleared }) => (
            <li key={id}>
              <p>
                <b>{kindNames[kind]}</b>
                {sentence(message)}
                <span class="muted small">{cleared ? `${clock(raised)} to ${clock(cleared)}` : `Since ${clock(raised)}`}</span>
              </p>
              <Badge word={cleared ? "Cleared" : "Active"} tone={cleared ? "idle" : "bad"} />
            </li>
          ))}
      </ul>
      <Webhooks />
    </div>
  );
}

const add = (form: FormData) => change("POST", "webhooks", { url: form.get("url") });

function Webhooks() {
  const { data: webhooks } = useLive<Webhook[]>("webhooks");
  const [adding, setAdding] = useState(false);
  if (!webhooks) return null;
  return (
    <>
      <header class="row">
        <h1>Webhooks</h1>
        <button type="button" class="button primary push" onClick={() => setAdding(true)}>
          <Icon name="plus" /> Add webhook
        </button>
      </header>
      <ul class="card entries">
        {webhooks.length === 0 && <li class="muted">Add one to have each alert posted to a chat channel or a program of yours.</li>}
        {webhooks.map((webhook) => (
          <WebhookEntry key={webhook.id} webhook={webhook} />
        ))}
      </ul>
      {adding && (
        <FormDialog title="Add a webhook" verb="Add" onSubmit={add} onClose={() => setAdding(false)}>
          <Field label="URL" hint="It gets JSON when an alert is raised and when it clears. Only its host is shown afterwards.">
            <input name="url" type="url" required placeholder="https://" autoComplete="off" data-first-focus />
          </Field>
        </FormDialog>
      )}
    </>
  );
}

function WebhookEntry({ webhook: { id, origin, waiting, delivered, error } }: { webhook: Webhook }) {
  const testing = useAction();
  const path = route`webhooks/${id}`;
  const failure = testing.error ?? error;
  const news = failure ? sentence(failure) : delivered ? `Last delivered at ${clock(delivered)}.` : "Nothing has been posted yet.";
  return (
    <li>
      <p>
        <b>{origin}</b>
        <output class="muted small">
          {news} {waiting > 0 && `${count(waiting, "post")} to send.`}
        </output>
      </p>
      {failure && <Badge word="Failing" tone="bad" />}
      <button type="button" class="button" disabled={testing.busy} onClick={() => testing.run(() => change("POST", `${path}/test`))}>
        Test
      </button>
      <ConfirmButton
        icon="trash"
        iconOnly
        verb="Remove webhook"
        question={`Stop posting to ${origin}?`}
        consequence="Any posts that it has yet to get are dropped."
        action={() => change("DELETE", path)}
      />
    </li>
  );
}

import { useEffect, useState } from "preact/hooks";
import { pause } from "../../media/session.ts";
import { route } from "../../shared/request.ts";
import { clock } from "../../shared/text.ts";
import type { Graph, Output } from "./types.ts";

const shown = 100;
const drawMs = 250;
const retryMs = 2000;
const maxCharacters = 500;

type Line = Output & { number: number };

/** Reads one stream to its end. However fast the lines come, it parses only those that will be seen. */
async function follow(path: string, signal: AbortSignal, show: (lines: Line[]) => void) {
  const reply = await fetch(`/api/v1/${path}?last=${shown}`, { signal });
  if (!reply.ok || !reply.body) return;
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let [latest, partial, total, drawn] = [[] as string[], "", 0, 0];
  const flush = () => {
    if (drawn === total) return;
    drawn = total;
    show(latest.map((line, index) => ({ ...JSON.parse(line), number: total - latest.length + index })));
  };
  const timer = setInterval(flush, drawMs);
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (partial + chunk.value).split("\n");
      partial = lines.pop() ?? "";
      [latest, total] = [latest.concat(lines).slice(-shown), total + lines.length];
    }
    flush();
  } finally {
    clearInterval(timer);
  }
}

export function Outputs({ graph: { name, finite, state } }: { graph: Graph }) {
  const [lines, setLines] = useState<Line[]>([]);
  const path = route`topologies/${name}/outputs`;
  const ended = state === "finished" || state === "failed";
  useEffect(() => {
    const stop = new AbortController();
    void (async () => {
      while (!stop.signal.aborted) {
        // The page has a banner for an appliance that does not answer.
        const whole = await follow(path, stop.signal, setLines).then(() => true, () => false);
        if (whole && ended) return;
        await pause(retryMs, stop.signal);
      }
    })();
    return () => stop.abort();
  }, [path, ended]);

  return (
    <section class="card stack padded">
      <header class="row">
        <h2>Outputs</h2>
        {lines.length > 0 && (
          <a class="push small" href={`/api/v1/${path}`} download={`${name}.jsonl`} hidden={!ended}>
            Download all
          </a>
        )}
      </header>
      {lines.length === 0 ? (
        <p class="muted">{finite && !ended ? "They come when it has finished." : "No tuple has reached an output."}</p>
      ) : (
        <ol class="log outputs small">
          {lines.toReversed().map(({ number, time, output, key, text, bytes }) => (
            <li key={number}>
              <time class="muted" dateTime={time}>
                {clock(time)}
              </time>
              <span class="muted">{output}</span>
              <code>
                {key && <b>{key.slice(0, maxCharacters)} </b>}
                {(text ?? (bytes ? `base64 ${bytes}` : "")).slice(0, maxCharacters)}
              </code>
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}

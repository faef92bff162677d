import { clock } from "../../shared/text.ts";
import { bars } from "./spans.ts";
import type { Span, Timeline as Facts } from "./types.ts";

interface TimelineProps {
  facts: Facts;
  at: number | undefined;
  marks: Partial<Span>;
  onSeek: (at: number) => void;
}

const stamp = (time: number) => new Date(time).toISOString();

/** What was recorded, with the faces in view drawn on it. A slider lies over it for the pointer and the keyboard. */
export function Timeline({ facts, at, marks, onSeek }: TimelineProps) {
  const from = Date.parse(facts.from);
  const length = Math.max(Date.parse(facts.to) - from, 1);
  const share = (time: number) => Math.min(Math.max((time - from) / length, 0), 1);
  const between = (start: number, end: number) => ({ left: `${100 * share(start)}%`, width: `${100 * (share(end) - share(start))}%` });
  const peak = Math.max(0, ...facts.faces.map((faces) => faces ?? 0));
  const steps = 200;

  function seekToPointer(event: MouseEvent & { currentTarget: HTMLElement }) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    onSeek(from + (length * (event.clientX - left)) / width);
  }

  return (
    <figure class="stack tight">
      <div class="timeline" onPointerDown={seekToPointer}>
        {facts.stretches.map((stretch) => (
          <span key={stretch.from} class={stretch.away ? "stretch away" : "stretch"} style={between(Date.parse(stretch.from), Date.parse(stretch.to))} />
        ))}
        <svg viewBox={`0 0 ${facts.faces.length} 1`} preserveAspectRatio="none" aria-hidden="true">
          <path d={bars(facts.faces, peak)} />
        </svg>
        {(marks.from ?? marks.to) !== undefined && <span class="marked" style={between(marks.from ?? from, marks.to ?? from + length)} />}
        {at !== undefined && at >= from && at <= from + length && <span class="playhead" style={between(at, at)} />}
        <input
          type="range"
          aria-label="Timeline"
          aria-valuetext={clock(stamp(at ?? from))}
          max={steps}
          value={Math.round(steps * share(at ?? from))}
          onInput={(event) => onSeek(from + (length * event.currentTarget.valueAsNumber) / steps)}
        />
      </div>
      <figcaption class="scale">
        <time>{clock(facts.from)}</time>
        <span>
          {facts.faces.some((faces) => faces !== null) ? `Faces in view, up to ${peak}` : "Not analysed"}
          {facts.stretches.length > 1 && " · Gaps are hatched"}
          {facts.stretches.some(({ away }) => away) && <span class="away-key"> · Amber is on a disk that is away</span>}
        </span>
        <time>{clock(facts.to)}</time>
      </figcaption>
    </figure>
  );
}

import type { Verdict } from "../../shared/controls.tsx";
import { duration } from "../../shared/text.ts";
import type { Job } from "../types.ts";

type Timed = Pick<Job, "state" | "deadline" | "predicted_finish" | "finished">;

export function secondsBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / 1000;
}

/** How a job stands against its deadline, if it has one and there is anything to say yet. */
export function againstDeadline({ state, deadline, predicted_finish, finished }: Timed, now: string): Verdict | undefined {
  if (!deadline || state === "failed" || state === "cancelled") return undefined;
  const end = finished ?? predicted_finish;
  if (!end) return secondsBetween(now, deadline) < 0 ? { word: "Past its deadline", tone: "bad" } : undefined;
  const spare = secondsBetween(end, deadline);
  if (spare >= 0) return { word: `${duration(spare)} to spare`, tone: "good" };
  const late = duration(Math.max(-spare, 1));
  return finished ? { word: `${late} late`, tone: "bad" } : { word: `Will be ${late} late`, tone: "warn" };
}

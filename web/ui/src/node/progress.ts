import type { Verdict } from "../shared/controls.tsx";
import type { Status } from "./messages.ts";

/** How far a node has got. */
export interface Progress {
  /** The share of the kit that is here. */
  downloaded: number;
  status?: Status;
  /** Why the last attempt to connect failed. */
  linkFailure?: string;
  /** Why the worker was last restarted, until the next one has done some work. */
  workerFailure?: string;
}

export interface Situation extends Verdict {
  state: "downloading" | "connecting" | "paused" | "restarting" | "idle" | "working";
  detail: string;
}

/** Says what the node is doing, and if that is nothing, why. */
export function situation({ downloaded, status, linkFailure, workerFailure }: Progress): Situation {
  if (!status && downloaded < 0.999) {
    return {
      state: "downloading",
      word: "Getting ready",
      tone: "idle",
      detail: "Fetching the face detector, just this once.",
    };
  }
  if (status?.resting) {
    return {
      state: "paused",
      word: "Paused",
      tone: "warn",
      detail: `Resting, because ${status.resting}. It goes on by itself.`,
    };
  }
  if (!status?.links) {
    return linkFailure
      ? { state: "connecting", word: "Trying again", tone: "warn", detail: linkFailure }
      : { state: "connecting", word: "Connecting", tone: "idle", detail: "Reaching the organiser’s computer." };
  }
  if (workerFailure) {
    return { state: "restarting", word: "Starting again", tone: "warn", detail: `The work stopped: ${workerFailure}` };
  }
  if (status.idle) return { state: "idle", word: "Standing by", tone: "idle", detail: status.idle };
  return { state: "working", word: "Working", tone: "good", detail: "Thank you. Leave this page open and in front." };
}

import type { Health } from "./messages.ts";

interface Battery extends EventTarget {
  level: number;
  charging: boolean;
}

/** What only some browsers tell. */
const hints = navigator as { getBattery?: () => Promise<Battery>; deviceMemory?: number };

/** Reports the battery now and whenever it changes. iPhones never do. */
export async function watchBattery(signal: AbortSignal, report: (health: Health) => void): Promise<void> {
  const battery = await hints.getBattery?.().catch(() => undefined);
  if (!battery) return;
  const read = () => report({ battery: Math.round(100 * battery.level), charging: battery.charging });
  for (const change of ["levelchange", "chargingchange"]) battery.addEventListener(change, read, { signal });
  read();
}

/** Reports why the node must rest, and then "" when it may go on. A call and a locked screen both hide the page. */
export function watchInterruptions(signal: AbortSignal, report: (reason: string) => void): void {
  const read = () => report(document.hidden ? "its page is out of view, or its screen is locked" : "");
  document.addEventListener("visibilitychange", read, { signal });
  read();
}

/** Each executor has its own copy of the runtimes, so memory limits them as well as cores. */
export const mostExecutors = Math.max(
  1,
  Math.min(navigator.hardwareConcurrency || 1, 2 * (hints.deviceMemory ?? 2), 8) | 0,
);

/** A phone's other cores are its slow ones, and it also has to decode and stay cool. */
export const usualExecutors = Math.max(1, Math.min(Math.floor(navigator.hardwareConcurrency / 3) || 1, mostExecutors));

const kinds: [RegExp, string][] = [
  [/iPhone/, "iPhone"],
  [/iPad/, "iPad"],
  [/Android.*Mobile/, "Android phone"],
  [/Android/, "Android tablet"],
];

/** A name that tells this device from its neighbours and says nothing of its owner. */
export function inventName(): string {
  const kind = kinds.find(([pattern]) => pattern.test(navigator.userAgent))?.[1] ?? "Browser";
  return `${kind} ${100 + Math.floor(900 * Math.random())}`;
}

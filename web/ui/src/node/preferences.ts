import { inventName, mostExecutors, usualExecutors } from "./device.ts";

/** What the volunteer chooses. */
export interface Preferences {
  name: string;
  batteryFloor: number;
  executors: number;
}

export function loadPreferences(): Preferences {
  const saved = { name: inventName(), batteryFloor: 30, executors: usualExecutors, ...recall("localStorage", "node") };
  return { ...saved, executors: Math.min(saved.executors, mostExecutors) };
}

export function savePreferences(preferences: Preferences): void {
  remember("localStorage", "node", preferences);
}

/** A phone may reload a page that was out of view. One that had joined by this link then joins again by itself. */
export function wasJoined(): boolean {
  return recall("sessionStorage", "joined")?.link === location.hash;
}

export function noteJoined(joined: boolean): void {
  remember("sessionStorage", "joined", joined ? { link: location.hash } : {});
}

type Store = "localStorage" | "sessionStorage";

// A browser that blocks storage throws at the mere mention of it. The page then remembers nothing.

function recall(store: Store, key: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(window[store].getItem(key) ?? "{}");
  } catch {
    return undefined;
  }
}

function remember(store: Store, key: string, value: object): void {
  try {
    window[store].setItem(key, JSON.stringify(value));
  } catch {
    // See above.
  }
}

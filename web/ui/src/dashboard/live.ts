import { useEffect, useState } from "preact/hooks";
import { Refusal, request } from "../shared/request.ts";

const reloaders = new Set<() => Promise<void>>();

interface Live<T> {
  data?: T | undefined;
  /** When the data came. */
  readAt?: string;
  error?: string;
}

/** Keeps a reply of the API fresh. When the appliance stops answering, the last reply stays, with an error. */
export function useLive<T>(path: string, intervalMs = 1000): Live<T> {
  const [state, setState] = useState<Live<T> & { path: string }>({ path });
  useEffect(() => {
    let timer: number | undefined;
    let latest = 0;
    async function reload() {
      clearTimeout(timer);
      const turn = ++latest;
      const outcome = await request<T>("GET", path).catch((refusal: Refusal) => refusal);
      if (turn !== latest) return;
      if (!(outcome instanceof Refusal)) setState({ path, data: outcome, readAt: new Date().toISOString() });
      else if (outcome.code === "unauthorized") return location.replace(`/signin${location.hash}`);
      else setState((last) => ({ ...(last.path === path && last), path, error: outcome.message }));
      timer = setTimeout(reload, intervalMs);
    }
    reloaders.add(reload);
    void reload();
    return () => {
      reloaders.delete(reload);
      clearTimeout(timer);
      latest++;
    };
  }, [path, intervalMs]);
  return state.path === path ? state : {};
}

/** Makes a change, and resolves once the page has read its effect. */
export async function change<T = void>(method: string, path: string, body?: object): Promise<T> {
  const reply = await request<T>(method, path, body);
  await refresh();
  return reply;
}

/** Reads everything that the page shows again, now. */
export async function refresh(): Promise<void> {
  await Promise.all([...reloaders].map((reload) => reload()));
}

const historyLength = 60;

/** The last minute of a reply, for sparklines. */
export function useHistory<T>(latest: T): T[] {
  const [history, setHistory] = useState<T[]>([]);
  useEffect(() => setHistory((past) => [...past, latest].slice(-historyLength)), [latest]);
  return history;
}

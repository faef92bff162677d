import { useEffect, useState } from "preact/hooks";
import { route, upload } from "../../shared/request.ts";
import { refresh } from "../live.ts";

/** The appliance's limit. It refuses more at once, but a browser would not see that until it had sent everything. */
const maxGiB = 64;

/** A recording on its way to becoming a job. */
export interface Upload {
  id: number;
  file: File;
  /** From 0 to 1. */
  sent: number;
  error?: string;
  /** Stops it if it is under way, and takes it off the list. */
  dismiss: () => void;
}

export interface Uploads {
  list: Upload[];
  start: (file: File, cluster: string, settings: Record<string, string>) => void;
}

let lastId = 0;

/** Holds uploads above the pages, so that they go on while the operator looks at another. */
export function useUploads(): Uploads {
  const [list, setList] = useState<Upload[]>([]);
  const sending = list.some(({ error }) => !error);
  useEffect(() => {
    const stop = new AbortController();
    if (sending) addEventListener("beforeunload", (event) => event.preventDefault(), { signal: stop.signal });
    return () => stop.abort();
  }, [sending]);

  async function start(file: File, cluster: string, settings: Record<string, string>) {
    const id = ++lastId;
    const stop = new AbortController();
    const note = (news: Partial<Upload>) => setList((all) => all.map((u) => (u.id === id ? { ...u, ...news } : u)));
    const dismiss = () => {
      stop.abort();
      setList((all) => all.filter((other) => other.id !== id));
    };
    setList((all) => [{ id, file, sent: 0, dismiss }, ...all]);
    try {
      if (file.size > maxGiB * 2 ** 30) throw new Error(`The recording is over the limit of ${maxGiB} GiB.`);
      const query = new URLSearchParams({ ...settings, name: file.name });
      await upload(`${route`clusters/${cluster}/jobs`}?${query}`, file, stop.signal, (sent) => note({ sent }));
      await refresh();
      dismiss();
    } catch (error) {
      note({ error: (error as Error).message });
    }
  }
  return { list, start };
}

/** Keeps the screen on, where the browser allows it, until the returned function is called. */
export function keepAwake(): () => void {
  const stop = new AbortController();
  const take = async () => {
    if (document.hidden) return;
    try {
      const lock = await navigator.wakeLock.request("screen");
      if (stop.signal.aborted) await lock.release();
      else stop.signal.addEventListener("abort", () => void lock.release());
    } catch {
      // Old browsers have no wake lock, and phones refuse it to save a low battery.
    }
  };
  // The browser lets go whenever the page is hidden, and Safari grants it only after a touch.
  document.addEventListener("visibilitychange", take, { signal: stop.signal });
  document.addEventListener("click", take, { signal: stop.signal, once: true });
  void take();
  return () => stop.abort();
}

import { useEffect, useState } from "preact/hooks";
import { visible } from "../state/clock";

/** Keeps the screen on. A browser drops the lock with a hidden tab, and has none over plain HTTP. */
export function useWakeLock() {
  const looking = visible.value;
  useEffect(() => {
    if (!looking || !("wakeLock" in navigator)) return;
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    const take = () => {
      lock = Promise.resolve(lock)
        .then((held) => (held && !held.released ? held : navigator.wakeLock.request()))
        .catch(() => undefined);
    };
    take();
    // Safari grants it only after a tap, and a low battery takes it away.
    addEventListener("click", take);
    return () => {
      removeEventListener("click", take);
      void lock?.then((held) => held?.release());
    };
  }, [looking]);
}

export function useFullScreen(): boolean {
  const [full, setFull] = useState(Boolean(document.fullscreenElement));
  useEffect(() => {
    const note = () => setFull(Boolean(document.fullscreenElement));
    document.addEventListener("fullscreenchange", note);
    return () => document.removeEventListener("fullscreenchange", note);
  }, []);
  return full;
}

import { computed, effect } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { liveSessions, requests } from "../state/board";
import { visible } from "../state/clock";
import { topics } from "../state/topics";

const pause = 1000;

/** All that a device's picture depends on. */
const news = computed(() => [liveSessions.value, requests.value, topics.devices.value]);

/** Counts the changes to what devices show: at most once a second, and not while the tab is hidden. */
export function usePulse(): number {
  const [pulse, setPulse] = useState(0);
  useEffect(() => {
    let counted = news.peek();
    let timer: number | undefined;
    const beat = () => {
      timer = undefined;
      if (news.peek() === counted || !visible.peek()) return;
      counted = news.peek();
      setPulse((count) => count + 1);
      timer = setTimeout(beat, pause);
    };
    const stop = effect(() => {
      if (visible.value && news.value !== counted) timer ??= setTimeout(beat);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, []);
  return pulse;
}

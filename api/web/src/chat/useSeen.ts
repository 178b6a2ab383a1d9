import { useEffect } from "preact/hooks";
import type { Chat } from "../api/schema.gen";
import { markSeen, noticeOf } from "../inbox/notices";
import { may } from "../state/access";
import { visible } from "../state/clock";
import { workerOf } from "../state/machines";

/** For this long after a key or a move of the pointer, someone is taken to be looking. */
const attention = 30_000;
const signs = ["keydown", "pointerdown", "pointermove", "wheel", "focus"];

let signAt = -Infinity;
for (const sign of signs) addEventListener(sign, () => (signAt = Date.now()), { passive: true });

/** Marks a turn seen once its end is on show and a person is there. Otherwise its alert must still go out. */
export function useSeen(chat: Chat | undefined, endInView: boolean) {
  useEffect(() => void (signAt = Date.now()), []);
  const due = chat && endInView && visible.value && may("markSeen", workerOf(chat)) && ["done", "error"].includes(noticeOf(chat) ?? "");
  const [id, since] = due ? [chat.id, chat.since] : [];
  useEffect(() => {
    if (!id || !since) return;
    const waiting = new AbortController();
    const onSign = () => {
      waiting.abort();
      markSeen({ id, since });
    };
    for (const sign of signs) addEventListener(sign, onSign, { passive: true, signal: waiting.signal });
    if (document.hasFocus() && Date.now() - signAt < attention) onSign();
    return () => waiting.abort();
  }, [id, since]);
}

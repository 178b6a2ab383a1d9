import { computed } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { SessionDetail } from "../api/schema.gen";
import { moveReview } from "../changes/review";
import { moveDraft } from "../send/drafts";
import { liveSessions } from "../state/board";
import { followSession } from "../state/route";

const inTerminals = computed(() =>
  liveSessions.value.flatMap(({ id, can }) => (can.includes("kill") ? id : [])).join(),
);

/** Moves a session's view on when its terminal goes on with another conversation, as after /clear. */
export function useFollow(id: string, detail: SessionDetail | undefined) {
  const terminal = useRef<string>();
  if (detail?.can.includes("attach")) terminal.current = detail.pane?.terminal;
  const others = inTerminals.value;
  useEffect(() => {
    if (!terminal.current || others.split(",").includes(id)) return;
    let wanted = true;
    const follow = async () => {
      const next = (await call("listTerminals")).find((one) => one.id === terminal.current)?.session;
      if (!wanted || !next || next === id) return;
      moveDraft(id, next);
      moveReview(id, next);
      followSession(id, next);
    };
    // The view stays on the old conversation, which is still true.
    follow().catch(() => undefined);
    return () => void (wanted = false);
  }, [id, others]);
}

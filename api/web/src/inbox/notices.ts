import { computed } from "@preact/signals";
import { call } from "../api/client";
import type { NoticeKind, Session } from "../api/schema.gen";
import { liveSessions, requests } from "../state/board";
import { attempt } from "../state/messages";

/** Follows deck.SessionDetail.Notice. */
export function noticeOf(session: Session): NoticeKind | undefined {
  if (session.state === "waiting" && !session.requests) return "waiting";
  if (session.state === "error" && session.unseen) return "error";
  if (session.state === "idle" && session.unseen) return "done";
  return undefined;
}

let previous: Session[] = [];

/** The sessions that have a notice, oldest first. Patches to other sessions leave it untouched. */
export const noticed = computed(() => {
  const next = liveSessions.value.filter(noticeOf).sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  if (next.length !== previous.length || next.some((session, i) => session !== previous[i])) previous = next;
  return previous;
});

export const inboxCount = computed(() => requests.value.open.size + noticed.value.length);

export function markSeen({ id, since }: Session) {
  attempt(call("markSeen", { params: { id }, body: { since } }));
}

import { computed, effect, signal } from "@preact/signals";
import { call } from "../api/client";
import type { NoticeKind, Session } from "../api/schema.gen";
import { token } from "../api/token";
import { liveSessions, requests } from "../state/board";
import { attempt } from "../state/messages";
import { neededTasks } from "../tasks/needs";

/** Follows deck.SessionDetail.Notice. */
export function noticeOf(session: Session): Exclude<NoticeKind, "task"> | undefined {
  if (session.state === "waiting" && !session.requests) return "waiting";
  if (session.state === "error" && session.unseen) return "error";
  if (session.budget_unseen) return "budget";
  if (session.watchdog_unseen) return "watchdog";
  if (session.state === "idle" && session.unseen) return "done";
  return undefined;
}

const bySince = (a: Session, b: Session) => Date.parse(a.since) - Date.parse(b.since);

let previous: Session[] = [];

/** The sessions that have a notice, oldest first. Patches to other sessions leave it untouched. */
export const noticed = computed(() => {
  const next = liveSessions.value.filter(noticeOf).sort(bySince);
  if (next.length !== previous.length || next.some((session, i) => session !== previous[i])) previous = next;
  return previous;
});

/** Notices with an open reply, as they stood. If one left with its session's news, typing would turn into shortcuts. */
export const replying = signal<Session[]>([]);

export const shownNotices = computed(() => {
  const others = noticed.value.filter(({ id }) => !replying.value.some((session) => session.id === id));
  return [...replying.value, ...others].sort(bySince);
});

export function openReply(session: Session) {
  replying.value = [...replying.value, session];
}

export function closeReply({ id }: Session) {
  replying.value = replying.value.filter((session) => session.id !== id);
}

effect(() => {
  if (!token.value) replying.value = [];
});

export const inboxCount = computed(() => requests.value.open.size + noticed.value.length + neededTasks.value.length);

export function markSeen({ id, since }: Pick<Session, "id" | "since">) {
  attempt(call("markSeen", { params: { id }, body: { since } }));
}

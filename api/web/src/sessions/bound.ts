import type { Session } from "../api/schema.gen";
import { noticeOf } from "../inbox/notices";

function rankOf(session: Session): number {
  if (session.unreachable) return 4;
  if (session.state === "waiting") return 0;
  if (session.state === "error" || noticeOf(session)) return 1;
  return session.state === "idle" ? 3 : 2;
}

/** Keeps at most `limit`, those that need a person first. Among equals, and where all fit, the order stays. */
export function mostUrgent(sessions: Session[], limit: number): Session[] {
  if (sessions.length <= limit) return sessions;
  const ranks: Session[][] = [[], [], [], [], []];
  for (const session of sessions) ranks[rankOf(session)]?.push(session);
  return ranks.flatMap((rank) => rank.slice(0, limit)).slice(0, limit);
}

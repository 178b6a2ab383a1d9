import type { BudgetState, Session } from "../api/schema.gen";
import { workerOf } from "../state/machines";
import { formatCount, formatSoon } from "../text/format";

export function nameOf({ id, title, project }: Pick<Session, "id" | "title" | "project">): string {
  return title || project || id.slice(0, 8);
}

/** The class that gives a session its colour. */
export function toneOf({ state, activity, unreachable }: Session): string {
  if (unreachable && state !== "ended") return "unreachable";
  return state === "idle" && activity === "done" ? "done" : state;
}

export function stateOf(session: Session): string {
  if (toneOf(session) === "unreachable") return `Unreachable, was ${session.state}`;
  if (session.stopping) return "Stopping";
  if (session.state === "waiting") return "Needs you";
  const word = session.state === "working" ? session.activity || "working" : toneOf(session);
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function budgetOf(state: BudgetState | undefined): { words: string; tone: string } | undefined {
  if (!state) return undefined;
  return state === "exceeded" ? { words: "Over budget", tone: "error" } : { words: "Near its budget", tone: "waiting" };
}

export const findings = { stalled: "Stalled", looping: "Looping", restarted: "Restarted" };

export function watchdogOf({ watchdog }: Session): string | undefined {
  return watchdog ? findings[watchdog] : undefined;
}

/** Why it retries, failed or ended, after the time at which deckd will tell it to go on. */
export function reasonOf({ reason, continues_at }: Session): string {
  return [continues_at && `Continues at ${formatSoon(continues_at)}`, reason].filter(Boolean).join(" · ");
}

export const hasConversation = ({ agent }: Session) => agent !== "sim" && agent !== "shell";

export const hasUnseen = ({ unseen, budget_unseen, watchdog_unseen }: Session) =>
  [unseen, budget_unseen, watchdog_unseen].includes(true);

export function contextOf({ context_used, context_window }: Session): string {
  if (!context_used) return "unknown";
  if (!context_window) return `${formatCount(context_used)} tokens`;
  return `${formatCount(context_used)} of ${formatCount(context_window)}`;
}

export function matches(session: Session, words: string[]): boolean {
  const { id, title, project, cwd, branch, model, agent, state } = session;
  const text = [id, title, project, cwd, branch, model, agent, state, stateOf(session), session.watchdog, workerOf(session)]
    .join(" ")
    .toLowerCase();
  return words.every((word) => text.includes(word));
}

/** The last words of a reply, where its question tends to be, without Markdown's marks. */
export function ending(reply: string, length: number): string {
  const plain = reply.replace(/\*\*(\S.*?)\*\*/g, "$1").replaceAll("`", "");
  const characters = Array.from(plain);
  if (characters.length <= length) return plain;
  return `…${characters
    .slice(-length)
    .join("")
    .replace(/^\S{0,20}\s/, "")}`;
}

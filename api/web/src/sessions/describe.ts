import type { BudgetState, Session } from "../api/schema.gen";
import { formatCount } from "../text/format";

export function nameOf({ id, title, project }: Pick<Session, "id" | "title" | "project">): string {
  return title || project || id.slice(0, 8);
}

/** The class that gives a session its colour. */
export function toneOf({ state, activity }: Session): string {
  return state === "idle" && activity === "done" ? "done" : state;
}

export function stateOf(session: Session): string {
  if (session.stopping) return "Stopping";
  if (session.state === "waiting") return "Needs you";
  const word = session.state === "working" ? session.activity || "working" : toneOf(session);
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function budgetOf(state: BudgetState | undefined): { words: string; tone: string } | undefined {
  if (!state) return undefined;
  return state === "exceeded" ? { words: "Over budget", tone: "error" } : { words: "Near its budget", tone: "waiting" };
}

export function contextOf({ context_used, context_window }: Session): string {
  if (!context_used) return "unknown";
  if (!context_window) return `${formatCount(context_used)} tokens`;
  return `${formatCount(context_used)} of ${formatCount(context_window)}`;
}

export function matches(session: Session, words: string[]): boolean {
  const { id, title, project, cwd, branch, model, agent, state } = session;
  const text = [id, title, project, cwd, branch, model, agent, state, stateOf(session)].join(" ").toLowerCase();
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

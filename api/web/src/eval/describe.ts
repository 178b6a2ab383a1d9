import type { Band, Boundary, Category, Episode, Estimate, ScoreRow } from "../api/schema.gen";

export const categories = {
  coding: "coding",
  debugging: "debugging",
  refactoring: "refactoring",
  review: "review",
  research: "research",
  planning: "planning",
  ops: "ops",
  conversation: "conversation",
  multi_agent: "multi-agent",
} satisfies Record<Category, string>;

export const tones = { success: "done", partial: "waiting", fail: "error" } satisfies Record<Band, string>;

export const boundaries = {
  open: "not yet",
  idle: "with a rest",
  clear: "with /clear",
  session_end: "with its session",
  task: "with its task",
} satisfies Record<Boundary, string>;

export const dash = "–";

export type Format = (value: number) => string;

export const formatScore: Format = (score) => score.toFixed(2);

/** Rounds an episode's score, but never up into a band that it has missed. */
export const formatBanded: Format = (score) =>
  formatScore(Math.min(score, score < 0.5 ? 0.49 : score < 0.75 ? 0.74 : 1));

export const formatShare: Format = (share) => `${Math.round(100 * share)}%`;

export const formatSeconds: Format = (seconds) => {
  const whole = Math.round(seconds);
  if (whole < 60) return seconds > 0 && whole === 0 ? "<1s" : `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
};

export function formatInterval({ low, high }: Estimate, format: Format): string {
  if (low === null) return high === null ? "unbounded" : `≤ ${format(high)}`;
  return high === null ? `≥ ${format(low)}` : `${format(low)} – ${format(high)}`;
}

export const titleOf = ({ title }: Episode) => title || "No prompt";

/** Where an episode's score comes from, or why it has none. */
export function groundsOf({ score, evidence_score, judge_score, label, declined, boundary }: Episode): string {
  const parts = [
    evidence_score !== null && `evidence ${formatBanded(evidence_score)}`,
    judge_score !== null && `judge ${formatBanded(judge_score)}`,
  ].filter(Boolean);
  if (label) return [`Your thumbs ${label}`, parts.join(" and ")].filter(Boolean).join(", over ");
  if (score !== null) return `From ${parts.join(" and ")}`;
  if (declined) return `Declined. ${declined}`;
  return boundary === "open" ? "Still open, with no evidence yet" : "Its record shows nothing either way";
}

/** The parts that a scorecard's row is grouped by, the model first. */
export function partsOf({ model, agent, category }: ScoreRow, by: string): string[] {
  const parts = { model, agent, category: category && categories[category] };
  return Object.entries(parts).flatMap(([name, value]) => (by.includes(name) ? [value || `unknown ${name}`] : []));
}

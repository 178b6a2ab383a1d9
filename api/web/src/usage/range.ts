import { chosen, chosenOf } from "../state/route";

export const ranges = [
  ["30d", "Last 30 days"],
  ["today", "Today"],
  ["7d", "Last 7 days"],
  ["90d", "Last 90 days"],
  ["all", "All time"],
  ["custom", "Choose days"],
] as const;

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const dayMillis = 86_400_000;

/** Days are YYYY-MM-DD, and counted in UTC, where each is as long as the next. */
export const addDays = (day: string, days: number) =>
  new Date(Date.parse(day) + days * dayMillis).toISOString().slice(0, 10);

export const chosenRange = () => chosenOf("range", ["30d", "today", "7d", "90d", "all", "custom"]);

/** The first and last day that are chosen; an open end is undefined. */
export function chosenDays(now: number): { since?: string; until?: string } {
  const range = chosenRange();
  if (range === "all") return {};
  if (range === "custom") return { since: chosen("since") || undefined, until: chosen("until") || undefined };
  const today = new Date(now).toLocaleDateString("sv");
  return { since: addDays(today, 1 - (parseInt(range) || 1)), until: today };
}

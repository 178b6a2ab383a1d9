import type { Totals, UsageReport, UsageRow } from "../api/schema.gen";
import { addDays } from "./range";

export type Metric = "cost" | "tokens";

interface Series {
  key: string;
  /** One for each period; null where nothing, or nothing with a price, was used. */
  values: (number | null)[];
  rows: UsageRow[];
}

/** As many as there are colours that can be told apart. */
const maxSeries = 7;
const maxFilledDays = 3660;

export const others = "\0others";

export const tokensOf = (t: Totals) => t.input_tokens + t.output_tokens + t.cache_write_tokens + t.cache_read_tokens;

export function sum(rows: UsageRow[], metric: Metric): number | null {
  const values = rows
    .map((row) => (metric === "cost" ? row.cost_usd : tokensOf(row)))
    .filter((value) => value !== null);
  return values.length ? values.reduce((a, b) => a + b) : null;
}

function periodOf(day: string, by: UsageReport["by"]): string {
  if (by === "month") return day.slice(0, 7);
  return by === "week" ? addDays(day, -((new Date(day).getUTCDay() + 6) % 7)) : day;
}

/** Every period of the range, so that a quiet one leaves a gap. Years of silence before a stray date do not. */
export function periodsOf({ by, rows }: UsageReport, since?: string, until?: string): string[] {
  const periods = new Set(rows.map(({ key }) => key));
  const dayOf = (row?: UsageRow) => row && (by === "month" ? `${row.key}-01` : row.key);
  const first = since ?? dayOf(rows[0]);
  let day = until ?? dayOf(rows.at(-1));
  for (let filled = 0; day && first && day >= first && filled < maxFilledDays; filled++, day = addDays(day, -1))
    periods.add(periodOf(day, by));
  return [...periods].sort();
}

/** The largest parts, then the rest as one. */
export function seriesOf(report: UsageReport, periods: string[], metric: Metric): Series[] {
  const parts = [...groupBy(report.rows, ({ split }) => split ?? "")]
    .map(([key, rows]) => ({ key, rows, size: sum(rows, metric) ?? 0 }))
    .sort((a, b) => b.size - a.size);
  const rest = parts.length > maxSeries + 1 ? parts.splice(maxSeries) : [];
  if (rest.length) parts.push({ key: others, rows: rest.flatMap(({ rows }) => rows), size: 0 });
  return parts.map(({ key, rows }) => {
    const byPeriod = groupBy(rows, (row) => row.key);
    return { key, rows, values: periods.map((period) => sum(byPeriod.get(period) ?? [], metric)) };
  });
}

function groupBy(rows: UsageRow[], keyOf: (row: UsageRow) => string): Map<string, UsageRow[]> {
  const groups = new Map<string, UsageRow[]>();
  for (const row of rows) {
    const group = groups.get(keyOf(row));
    if (group) group.push(row);
    else groups.set(keyOf(row), [row]);
  }
  return groups;
}

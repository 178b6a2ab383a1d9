import type { UsageReport, UsageRow } from "../api/schema.gen";

// The columns of deckctl usage --csv.
const figures = [
  "input_tokens",
  "output_tokens",
  "cache_write_tokens",
  "cache_read_tokens",
  "responses",
  "cost_usd",
  "unpriced_models",
] as const;
const ofSessions = ["agent_cost_usd", "agent", "project", "title"] as const;

/** A text that would run as a formula gets the apostrophe that marks it as text. */
function cell(value: UsageRow[keyof UsageRow]): string {
  if (typeof value === "number") return value.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 9 });
  const text = (Array.isArray(value) ? value.join(" ") : (value ?? "")).replace(/(?![\n\t])\p{Cc}/gu, "");
  return text && `"${text.replace(/^(?=\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
}

export function csvOf({ by, rows }: UsageReport): Blob {
  const columns = by === "session" ? [...figures, ...ofSessions] : figures;
  const lines = [[by, ...columns], ...rows.map((row) => [row.key, ...columns.map((name) => row[name])].map(cell))];
  // Without a byte order mark, Excel takes the file for the system's code page.
  return new Blob(["\ufeff", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
}

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Grouping, UsageReport, UsageRow } from "../api/schema.gen";
import { theme } from "../state/theme";
import { formatCount, projectName } from "../text/format";
import { Words } from "../text/Text";
import { Cost } from "./Cost";
import type { Plot } from "./plot";
import { type Metric, others, periodsOf, seriesOf, sum } from "./series";

export interface Charted {
  report: UsageReport;
  split: Grouping;
  since?: string;
  until?: string;
}

const days = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const months = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric", timeZone: "UTC" });

export function Chart({ charted, metric }: { charted: Charted; metric: Metric }) {
  const { report, split, since, until } = charted;
  const periods = useMemo(() => periodsOf(report, since, until), [report, since, until]);
  const series = useMemo(() => seriesOf(report, periods, metric), [report, periods, metric]);
  const frame = useRef<HTMLDivElement>(null);
  const legend = useRef<HTMLUListElement>(null);
  const plot = useRef<Plot>();
  const [pointed, setPointed] = useState<number>();
  const [missing, setMissing] = useState(false);
  const shade = theme.value;

  useEffect(() => {
    let wanted = true;
    import("./plot").then(
      ({ draw }) => {
        if (!wanted || !frame.current) return;
        // A canvas knows no style sheet, so it takes its colours from the legend.
        const colours = Array.from(legend.current?.querySelectorAll(".swatch") ?? [], (s) => getComputedStyle(s).color);
        plot.current = draw(frame.current, {
          labels: periods.map((key) => (report.by === "month" ? months : days).format(new Date(key))),
          layers: series.map(({ values }, i) => ({ values, colour: colours[i] ?? "" })),
          format: (value) => (metric === "cost" ? "$" : "") + formatCount(value),
          onPoint: setPointed,
        });
      },
      () => setMissing(true),
    );
    return () => {
      wanted = false;
      plot.current?.destroy();
      plot.current = undefined;
    };
  }, [report.by, periods, series, metric, shade]);

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const last = periods.length - 1;
    plot.current?.point(pointed === undefined ? last : Math.max(0, Math.min(pointed + step, last)));
  };
  const period = pointed === undefined ? undefined : periods[pointed];
  const amount = (rows: UsageRow[]) => (
    <Amount rows={rows.filter(({ key }) => !period || key === period)} metric={metric} />
  );
  const nameOf = (key: string) =>
    (key === others ? "others" : split === "project" ? projectName(key) : key) || "unknown";

  return (
    <figure class="chart">
      {missing && <p class="failure">The chart could not be loaded. Reload the page.</p>}
      <div
        ref={frame}
        class="plot"
        role="img"
        aria-label={`Bars of ${metric} for each ${report.by}, by ${split}. The arrow keys read them out.`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onBlur={() => setPointed(undefined)}
      />
      <figcaption aria-live={period ? "polite" : "off"} aria-atomic>
        <ul ref={legend} class="legend">
          <li>
            <strong>{period ? `${report.by === "week" ? "Week of " : ""}${period}` : "Whole range"}</strong>
            {amount(report.rows)}
          </li>
          {series.map(({ key, rows }) => (
            <li key={key} title={key === others ? undefined : key}>
              <span class="swatch" />
              <Words text={nameOf(key)} />
              {amount(rows)}
            </li>
          ))}
        </ul>
      </figcaption>
    </figure>
  );
}

function Amount({ rows, metric }: { rows: UsageRow[]; metric: Metric }) {
  const value = sum(rows, metric);
  if (metric === "tokens") return <span class="cost">{value === null ? "–" : formatCount(value)}</span>;
  return <Cost usd={value} unpriced={[...new Set(rows.flatMap((row) => row.unpriced_models ?? []))]} />;
}

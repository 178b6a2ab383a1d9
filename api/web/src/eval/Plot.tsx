import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Estimate, ScoreRow } from "../api/schema.gen";
import { Select } from "../shell/Select";
import { choose, chosenOf } from "../state/route";
import { formatDollars, plural } from "../text/format";
import { Words } from "../text/Text";
import { formatInterval, formatScore, partsOf } from "./describe";
import { costScale } from "./scale";

const units = ["episode", "success"] as const;

/** More would hide one another. */
const maxPoints = 12;
const hues = 7;

interface Point {
  /** Its row in the table, from 1. */
  rank: number;
  name: string;
  cost: Estimate;
  quality: Estimate;
}

const hueOf = ({ rank }: Point) => `hue-${(rank - 1) % hues}`;

export function Plot({ rows, by }: { rows: ScoreRow[]; by: string }) {
  const per = chosenOf("per", units);
  const [pointed, setPointed] = useState<Point["rank"]>();
  const known = rows.flatMap((row, i): Point[] => {
    const { quality, [`cost_per_${per}_usd` as const]: cost } = row;
    return quality && cost ? [{ rank: i + 1, name: partsOf(row, by).join(" · "), cost, quality }] : [];
  });
  const points = known
    .toSorted((a, b) => b.quality.n - a.quality.n)
    .slice(0, maxPoints)
    .sort((a, b) => a.rank - b.rank);
  const lacking = rows.length - known.length;
  return (
    <section class="card" aria-labelledby="plot-title">
      <div class="view-head">
        <h2 id="plot-title">Cost against quality</h2>
        <Select
          label="Cost per"
          value={per}
          options={units.map((unit) => [unit, unit] as const)}
          onChange={(to) => choose("per", to)}
        />
      </div>
      {points.length > 0 && (
        <div class="scatter">
          <Axes points={points} per={per} pointed={pointed} />
          <ol aria-hidden onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}>
            {points.map((point) => (
              <li
                key={point.rank}
                onPointerEnter={({ pointerType }) => pointerType === "mouse" && setPointed(point.rank)}
                onPointerUp={({ pointerType }) =>
                  pointerType !== "mouse" && setPointed(pointed === point.rank ? undefined : point.rank)
                }
              >
                <span class={`key ${hueOf(point)}`}>{point.rank}</span> <Words text={point.name} />
              </li>
            ))}
          </ol>
        </div>
      )}
      <p class="hint">
        {points.length > 0 && "Up and left is better. Lines are 95% intervals, and a dashed one runs off the plot. "}
        {known.length > points.length && `These are the ${maxPoints} rows with the most scores. `}
        {lacking > 0 && `Left out for want of a score or a cost per ${per}: ${plural(lacking, "row")}.`}
      </p>
    </section>
  );
}

const margin = { top: 26, right: 14, bottom: 42, left: 38 };
const qualityTicks = [0, 0.25, 0.5, 0.75, 1];

/** Drawn at its real size, so that its text is as large on a phone as on a desk. */
function Axes({ points, per, pointed }: { points: Point[]; per: string; pointed?: number }) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  const height = width < 500 ? 300 : 360;
  const [right, bottom] = [width - margin.right, height - margin.bottom];
  const costs = points.map(({ cost }) => cost);
  const scale = costScale(costs, Math.max(3, Math.floor(width / 80)));
  const onAxis = (share: number) => Math.min(Math.max(share, 0), 1);
  const x = (usd: number) => margin.left + onAxis(scale.share(usd)) * (right - margin.left);
  const y = (score: number) => bottom - onAxis(score) * (bottom - margin.top);
  const runsOff = (usd: number | null) => usd === null || onAxis(scale.share(usd)) !== scale.share(usd);
  const classOf = (point: Point) => `${hueOf(point)} ${pointed && pointed !== point.rank ? "faint" : ""}`;
  const label = `Quality against cost per ${per}, for ${plural(points.length, "row")}. The scorecard below has the figures.`;
  return (
    <div ref={frame}>
      <svg width={width} height={height} role="img" aria-label={label}>
        {qualityTicks.map((tick) => (
          <g class="grid">
            <line x1={margin.left} x2={right} y1={y(tick)} y2={y(tick)} />
            <text x={margin.left - 8} y={y(tick) + 4} text-anchor="end">
              {tick}
            </text>
          </g>
        ))}
        {scale.ticks.map((tick) => (
          <g class="grid">
            <line x1={x(tick)} x2={x(tick)} y1={margin.top} y2={bottom} />
            <text x={x(tick)} y={bottom + 20} text-anchor={x(tick) > width - 24 ? "end" : "middle"}>
              {formatTick(tick)}
            </text>
          </g>
        ))}
        <g class="grid">
          <text y={12}>Quality</text>
          <text x={right} y={height - 4} text-anchor="end">
            Cost per {per}
            {scale.logarithmic && ", on a log scale"}
          </text>
        </g>
        {points.map((point) => {
          const { cost, quality } = point;
          const [across, up] = [x(cost.value), y(quality.value)];
          const arm = (toX: number, toY: number, open: boolean) => (
            <line x1={across} y1={up} x2={toX} y2={toY} class={open ? "open" : ""} />
          );
          return (
            <g key={point.rank} class={`interval ${classOf(point)}`}>
              {arm(x(cost.low ?? 0), up, runsOff(cost.low))}
              {arm(x(cost.high ?? Infinity), up, runsOff(cost.high))}
              {arm(across, y(quality.low ?? 0), quality.low === null)}
              {arm(across, y(quality.high ?? 1), quality.high === null)}
            </g>
          );
        })}
        {points.toReversed().map((point) => (
          <g
            key={point.rank}
            class={`point ${classOf(point)}`}
            transform={`translate(${x(point.cost.value)} ${y(point.quality.value)})`}
          >
            <title>{describe(point)}</title>
            <circle r={9} />
            <text y={4} text-anchor="middle">
              {point.rank}
            </text>
          </g>
        ))}
      </svg>
    </div>
  );
}

/** Cents would show steps of half a cent unevenly. */
const formatTick = (usd: number) =>
  usd > 0 && usd < 0.1 ? `$${Number(usd.toPrecision(2))}` : formatDollars(usd).replace(".00", "");

const describe = ({ name, cost, quality }: Point) =>
  `${name}
Quality ${formatScore(quality.value)} (${formatInterval(quality, formatScore)})
Cost ${formatDollars(cost.value)} (${formatInterval(cost, formatDollars)})`;

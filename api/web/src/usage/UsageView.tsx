import { computed } from "@preact/signals";
import { useCallback } from "preact/hooks";
import { call } from "../api/client";
import type { UsageReport } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { download } from "../shell/download";
import { Select } from "../shell/Select";
import { liveSessions } from "../state/board";
import { now } from "../state/clock";
import { hasWorkers } from "../state/machines";
import { choose, chosen, chosenOf } from "../state/route";
import { formatCount, formatWhole, plural } from "../text/format";
import { Words } from "../text/Text";
import { Budgets } from "./Budgets";
import { Chart, type Charted } from "./Chart";
import { Cost, Unpriced } from "./Cost";
import { csvOf } from "./csv";
import { Limits } from "./Limits";
import { chosenDays, chosenRange, ranges, timeZone } from "./range";
import { Scanning } from "./Scanning";
import { tokenClasses, UsageTable } from "./UsageTable";

const metrics = ["cost", "tokens"] as const;
const periods = ["day", "week", "month"] as const;
const splits = ["model", "agent", "project", "machine"] as const;
const groupings = ["project", "model", "agent", "session", "machine", ...periods] as const;

interface Loaded extends Charted {
  table: UsageReport;
  at: number;
}

const liveSpending = computed(() => liveSessions.value.flatMap(({ cost_usd, budget }) => [cost_usd, budget]).join());

export function UsageView() {
  const { since, until } = chosenDays(now.value);
  const per = chosenOf("per", periods);
  const split = chosenOf("split", splits);
  const by = chosenOf("by", groupings);
  // One load for both, so that the chart and the table always cover the same days.
  const load = useCallback(
    async (last: Loaded | undefined, signal: AbortSignal): Promise<Loaded> => {
      const days = { since, until, tz: timeZone };
      const [report, table] = await Promise.all([
        call("usage", { params: { ...days, by: per, split }, signal }),
        call("usage", { params: { ...days, by }, signal }),
      ]);
      // An unchanged report keeps its chart, and with it the bar that is pointed at.
      const unchanged = last && JSON.stringify(last.report) === JSON.stringify(report);
      return { report: unchanged ? last.report : report, table, split, since, until, at: Date.now() };
    },
    [since, until, per, split, by],
  );
  const { data, latest, failure } = useQuery(load, now.value);
  // Budgets and plan limits are not on the stream. They move with live sessions, and with the scan behind a report.
  const spending = [now.value, liveSpending.value, latest?.at].join();
  const used = latest && latest.table.rows.length > 0;

  return (
    <>
      <div class="view-head">
        <h1>Usage</h1>
        <Range />
      </div>
      <div class="columns usage">
        <div class="wide" aria-busy={!data && !failure}>
          {failure && (
            <p class="failure" role="alert">
              <Words text={failure} />
            </p>
          )}
          {!data && !failure && <Scanning />}
          {latest && <Summary report={latest.table} />}
          {used && (
            <section class="card" aria-labelledby="chart-title">
              <div class="view-head">
                <h2 id="chart-title">Over time</h2>
                <Choice label="Show" name="show" values={metrics} />
                <Choice label="Per" name="per" values={periods} />
                <Choice label="Split by" name="split" values={splits} />
              </div>
              <Chart charted={latest} metric={chosenOf("show", metrics)} />
            </section>
          )}
          {used && (
            <section class="card" aria-labelledby="table-title">
              <div class="view-head">
                <h2 id="table-title">Breakdown</h2>
                <Choice label="Group by" name="by" values={groupings} />
                <button
                  type="button"
                  onClick={() => download(csvOf(latest.table), `usage-by-${latest.table.by}`, "csv")}
                >
                  Download CSV
                </button>
              </div>
              <UsageTable key={latest.table.by} report={latest.table} />
            </section>
          )}
        </div>
        <div class="side">
          <Limits version={spending} />
          <Budgets version={spending} />
        </div>
      </div>
    </>
  );
}

function Choice({ label, name, values }: { label: string; name: string; values: readonly [string, ...string[]] }) {
  const options = values.filter((value) => value !== "machine" || hasWorkers.value).map((v) => [v, v] as const);
  return <Select label={label} value={chosenOf(name, values)} options={options} onChange={(to) => choose(name, to)} />;
}

function Range() {
  const range = chosenRange();
  const day = (label: string, name: string) => (
    <label class="field">
      <span>{label}</span>
      <input
        type="date"
        min="2000-01-01"
        max="2999-12-31"
        defaultValue={chosen(name)}
        // A year is typed through 0002 and 0020.
        onChange={({ currentTarget }) => currentTarget.validity.valid && choose(name, currentTarget.value)}
      />
    </label>
  );
  return (
    <>
      <Select label="Range" value={range} options={ranges} onChange={(to) => choose("range", to)} />
      {range === "custom" && day("From", "since")}
      {range === "custom" && day("To", "until")}
    </>
  );
}

function Summary({ report: { rows, total, unpriced_models, unreadable, tz } }: { report: UsageReport }) {
  return (
    <section class="card" aria-label="Total">
      {rows.length === 0 ? (
        <Nothing />
      ) : (
        <>
          <dl class="totals">
            <div>
              <dt>Cost</dt>
              <dd>
                <Cost usd={total.cost_usd} unpriced={unpriced_models} />
              </dd>
            </div>
            {tokenClasses.map(([field, name]) => (
              <div>
                <dt>{name}</dt>
                <dd title={`${formatWhole(total[field])} tokens`}>{formatCount(total[field])}</dd>
              </div>
            ))}
          </dl>
          <p class="quiet">
            {plural(total.responses, "response")} at API prices, whatever your plan. Days are in {tz}.
          </p>
        </>
      )}
      <Unpriced models={unpriced_models} />
      {unreadable ? (
        <p class="caution">
          Usage may be missing: {unreadable} of the agents' files or folders could not be read. See{" "}
          <code>deckctl doctor</code>.
        </p>
      ) : null}
    </section>
  );
}

function Nothing() {
  const always = chosenRange() === "all";
  return (
    <div class="nothing">
      <h2>{always ? "No usage yet" : "No usage in these days"}</h2>
      <p class="quiet">deckd counts what Claude Code, Codex and opencode record on this machine.</p>
      {!always && (
        <button type="button" onClick={() => choose("range", "all")}>
          Show all time
        </button>
      )}
    </div>
  );
}

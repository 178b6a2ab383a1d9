import type { Estimate, Scorecard, ScoreRow } from "../api/schema.gen";
import { Panel } from "../shell/Panel";
import { evalLink } from "../state/route";
import { formatDollars, formatWhole, plural } from "../text/format";
import { Words } from "../text/Text";
import { dash, type Format, formatInterval, formatScore, formatSeconds, formatShare, partsOf } from "./describe";
import { chosenScope } from "./scope";

const columns = [
  ["Quality", "quality", formatScore],
  ["Cost per success", "cost_per_success_usd", formatDollars],
  ["Cost per episode", "cost_per_episode_usd", formatDollars],
  ["Success", "success_rate", formatShare],
  ["Time", "seconds", formatSeconds],
] as const;

export function ScoreTable({ card: { rows, total }, by }: { card: Scorecard; by: string }) {
  return (
    <Panel title="Scorecard">
      <div class="scrolls" role="group" aria-label="Figures" tabIndex={0}>
        <table class="figures scorecard">
          <thead>
            <tr>
              <th scope="col">{by.replaceAll(",", ", ")}</th>
              <th scope="col">Scored</th>
              {columns.map(([name]) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, i) => (
              <tr key={partsOf(row, by).join()}>
                <th scope="row">
                  <Name row={row} by={by} rank={i + 1} />
                </th>
                <Figures row={row} />
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              <Figures row={total} />
            </tr>
          </tfoot>
        </table>
      </div>
      <p class="hint">
        Quality is the mean score, a success is a score from 0.75, and time is the median. Below each figure is its 95%
        interval. The best come first, by the low end of their quality.
      </p>
    </Panel>
  );
}

function Name({ row, by, rank }: { row: ScoreRow; by: string; rank: number }) {
  const [first = "", ...rest] = partsOf(row, by);
  const scope = chosenScope();
  const { agent = scope.agent, model = scope.model, category = scope.category } = row;
  // No filter chooses an unknown model.
  const listable = !by.includes("model") || row.model;
  const name = <Words text={first} />;
  return (
    <div class="ranked">
      <span class="quiet">{rank}</span>
      <div>
        {listable ? <a href={evalLink("episodes", { ...scope, agent, model, category })}>{name}</a> : name}{" "}
        <small class="quiet">
          <Words text={rest.join(" · ")} />
        </small>
      </div>
    </div>
  );
}

function Figures({ row }: { row: ScoreRow }) {
  return (
    <>
      <td>
        {formatWhole(row.scored)} <small class="quiet">of {formatWhole(row.episodes)}</small>
      </td>
      {columns.map(([, field, format]) => (
        <Figure estimate={row[field]} format={format} />
      ))}
    </>
  );
}

function Figure({ estimate, format }: { estimate: Estimate | null; format: Format }) {
  if (!estimate) return <td title="Unknown">{dash}</td>;
  return (
    <td title={`From ${plural(estimate.n, "episode")}`}>
      {format(estimate.value)} <small class="quiet">{formatInterval(estimate, format)}</small>
    </td>
  );
}

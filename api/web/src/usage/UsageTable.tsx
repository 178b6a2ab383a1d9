import { useState } from "preact/hooks";
import type { Grouping, Totals, UsageReport, UsageRow } from "../api/schema.gen";
import { conversationLink } from "../state/route";
import { formatCount, formatDollars, formatWhole, plural, projectName } from "../text/format";
import { Words } from "../text/Text";
import { Cost } from "./Cost";

const step = 31;

export const tokenClasses = [
  ["input_tokens", "Input"],
  ["output_tokens", "Output"],
  ["cache_write_tokens", "Cache write"],
  ["cache_read_tokens", "Cache read"],
] as const;

export function UsageTable({ report: { by, rows, total } }: { report: UsageReport }) {
  const [limit, setLimit] = useState(step);
  const ordered = by === "day" || by === "week" || by === "month" ? rows.toReversed() : rows;
  return (
    <>
      <div class="scrolls" role="group" aria-label={`Usage by ${by}`} tabIndex={0}>
        <table class="figures">
          <thead>
            <tr>
              <th scope="col">{by === "week" ? "week of" : by}</th>
              <th scope="col">Cost</th>
              {tokenClasses.map(([, name]) => (
                <th scope="col">{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {ordered.slice(0, limit).map((row) => (
              <tr key={row.key}>
                <th scope="row">
                  <Key by={by} row={row} />
                </th>
                <Figures totals={row} agentSays={row.agent_cost_usd} />
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              <Figures totals={total} />
            </tr>
          </tfoot>
        </table>
      </div>
      {rows.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit * 4)}>
          {plural(rows.length - limit, "more row")}
        </button>
      )}
    </>
  );
}

function Key({ by, row }: { by: Grouping; row: UsageRow }) {
  if (by !== "session") return <Words text={row.key || "unknown"} />;
  return (
    <>
      <a href={conversationLink(row.key)}>
        <Words text={row.title || row.key} />
      </a>{" "}
      <small class="quiet">
        <Words text={[projectName(row.project ?? ""), row.agent].filter(Boolean).join(" · ")} />
      </small>
    </>
  );
}

function Figures({ totals, agentSays }: { totals: Totals; agentSays?: number }) {
  return (
    <>
      <td>
        <Cost usd={totals.cost_usd} unpriced={totals.unpriced_models} />
        {agentSays ? <small class="quiet">agent says {formatDollars(agentSays)}</small> : null}
      </td>
      {tokenClasses.map(([field]) => (
        <td title={formatWhole(totals[field])}>{formatCount(totals[field])}</td>
      ))}
    </>
  );
}

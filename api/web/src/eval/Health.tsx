import { call } from "../api/client";
import type { AgentHealth, JudgeStatus, Operations } from "../api/schema.gen";
import { Facts } from "../shell/Facts";
import { Failure } from "../shell/Failure";
import { Panel } from "../shell/Panel";
import { formatDay, formatDollars, formatSoon, formatWhole } from "../text/format";
import { Words } from "../text/Text";
import { dash, formatShare } from "./describe";
import { Filters } from "./Filters";
import { chosenScope, useEpisodes } from "./scope";
import { Nothing, Waiting } from "./Waiting";

const read = (params: Operations["evalHealth"]["params"], signal: AbortSignal) =>
  call("evalHealth", { params, signal });

export function Health() {
  const query = useEpisodes(read, chosenScope());
  const health = query.failure ? query.data : query.latest;
  return (
    <>
      <Filters usual="default" />
      <Waiting for={query} />
      {health && (
        <div class="columns" aria-busy={!query.data}>
          <div class="wide">
            {health.agents.length > 0 ? (
              <Panel title={`Since ${formatDay(health.since)}`}>
                <Coverage agents={health.agents} />
              </Panel>
            ) : (
              <Nothing title={`No closed episode since ${formatDay(health.since)}`}>
                <p class="quiet">Choose a longer range, or come back when an agent has finished some work.</p>
              </Nothing>
            )}
          </div>
          <div class="side">
            <Panel title="Model judge">
              <Judge status={health.judge} />
            </Panel>
          </div>
        </div>
      )}
    </>
  );
}

type Row = [name: string, count: (agent: AgentHealth) => number];

/** The first row of each section is the whole that the others are shares of. */
function sectionsOf(agents: AgentHealth[]): [Row, ...Row[]][] {
  const each = (prefix: string, field: "endings" | "closed" | "declined") =>
    [...new Set(agents.flatMap((agent) => Object.keys(agent[field])))]
      .sort()
      .map((key): Row => [`${prefix}: ${key.replaceAll("_", " ")}`, (agent) => agent[field][key] ?? 0]);
  return [
    [["Turns", (a) => a.turns], ...each("Ending", "endings"), ["With the reply on record", (a) => a.with_reply]],
    [
      ["Turns seen live", (a) => Object.values(a.closed).reduce((sum, n) => sum + n, 0)],
      ...each("Closed by", "closed"),
    ],
    [
      ["Closed episodes", (a) => a.episodes],
      ["With a model", (a) => a.with_model],
      ["With a cost", (a) => a.with_cost],
      ["Known only from events", (a) => a.sparse],
      ["Scored by evidence", (a) => a.with_evidence],
      ["Judged by a model", (a) => a.judged],
      ["Labelled by you", (a) => a.labelled],
      ...each("Declined", "declined"),
    ],
  ];
}

function Coverage({ agents }: { agents: AgentHealth[] }) {
  return (
    <div class="scrolls" role="group" aria-label="Coverage by agent" tabIndex={0}>
      <table class="figures coverage">
        <thead>
          <tr>
            <th scope="col">Agent</th>
            {agents.map(({ agent }) => (
              <th scope="col">
                <Words text={agent} />
              </th>
            ))}
          </tr>
        </thead>
        {sectionsOf(agents).map(([[title, whole], ...parts]) => (
          <tbody key={title}>
            <tr>
              <th scope="row">{title}</th>
              {agents.map((agent) => (
                <td>{formatWhole(whole(agent))}</td>
              ))}
            </tr>
            {parts.map(([name, part]) => (
              <tr key={name}>
                <th scope="row">
                  <Words text={name} />
                </th>
                {agents.map((agent) => (
                  <Share part={part(agent)} whole={whole(agent)} />
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}

function Share({ part, whole }: { part: number; whole: number }) {
  if (whole === 0) return <td>{dash}</td>;
  return (
    <td>
      {formatWhole(part)} <span class="quiet">{formatShare(part / whole)}</span>
    </td>
  );
}

function Judge({ status }: { status: JudgeStatus }) {
  const { configured, cost_today_usd, judged_at, holding } = status;
  if (!configured)
    return (
      <p class="quiet">
        None is set up, so scores rest on the evidence and your thumbs. To add one, set up <code>[judge]</code> in
        config.toml, as docs/judges.md shows.
      </p>
    );
  return (
    <>
      <Facts
        rows={{
          Model: status.judge,
          Through: status.via,
          Waiting: formatWhole(status.backlog),
          Parked: formatWhole(status.parked),
          "Calls today": formatWhole(status.calls_today),
          "Cost today": cost_today_usd !== null && formatDollars(cost_today_usd),
          ...(judged_at ? { "Last judged": formatSoon(judged_at) } : {}),
        }}
      />
      {holding && (
        <p class="caution">
          It judges nothing now: <Words text={holding} />
        </p>
      )}
      <Failure text={status.last_error && `Its last error: ${status.last_error}`} />
    </>
  );
}

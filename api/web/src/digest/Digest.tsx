import { useCallback, useEffect } from "preact/hooks";
import { call, noDeadline } from "../api/client";
import type { AwayDigest, DigestRow, Outcome, Task } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { inboxCount } from "../inbox/notices";
import { Select } from "../shell/Select";
import { choose, chosen, conversationLink, digestLink, sessionLink, taskLink } from "../state/route";
import { placeOf, toneOf } from "../tasks/describe";
import { formatMoment, formatSoon, formatSpan, plural } from "../text/format";
import { Words } from "../text/Text";
import { Cost, Unpriced } from "../usage/Cost";
import { awaySince, catchUp } from "./away";

const onBoard = 5;
const tones: Record<Outcome, string> = {
  waiting: "waiting",
  failed: "error",
  finished: "done",
  working: "working",
  ran: "idle",
};
const periods = [
  ["24h", "The last 24 hours"],
  ["1h", "The last hour"],
  ["8h", "The last 8 hours"],
  ["3d", "The last 3 days"],
  ["7d", "The last 7 days"],
] as const;

function useDigest(since: string) {
  const load = useCallback(() => call("digest", { params: { since }, signal: noDeadline }), [since]);
  return useQuery(load, inboxCount.value);
}

/** Stands below the inbox, so that no answer's button moves when it appears. */
export function WhileAway() {
  return awaySince.value ? <AwayCard since={awaySince.value} /> : null;
}

function AwayCard({ since }: { since: string }) {
  const { data: digest } = useDigest(since);
  const quiet = digest && digest.finished + digest.failed + digest.waits + digest.tasks.length === 0;
  useEffect(() => {
    if (quiet) catchUp();
  }, [quiet]);
  if (!digest || quiet) return null;
  const more = digest.tasks.length + digest.sessions.length - onBoard;
  return (
    <section aria-labelledby="away-title">
      <div class="section-head">
        <h2 id="away-title">While you were away</h2>
        <div class="tools">
          {more > 0 && <a href={`${digestLink}?${new URLSearchParams({ since }).toString()}`}>{more} more</a>}
          <button type="button" onClick={catchUp}>
            Dismiss
          </button>
        </div>
      </div>
      <Report digest={digest} limit={onBoard} />
    </section>
  );
}

export function DigestView() {
  const since = chosen("since") || periods[0][0];
  const { data: digest, failure } = useDigest(since);
  const listed = periods.some(([period]) => period === since);
  return (
    <section aria-labelledby="digest-title">
      <div class="section-head">
        <h1 id="digest-title">Digest</h1>
        <div class="tools">
          <Select<string>
            label="Period"
            value={since}
            options={listed ? periods : [[since, "While you were away"], ...periods]}
            onChange={(period) => choose("since", period)}
          />
        </div>
      </div>
      {failure && (
        <p class="failure" role="alert">
          <Words text={failure} />
        </p>
      )}
      {digest ? <Report digest={digest} /> : !failure && <p class="quiet">Loading…</p>}
      <Unpriced models={digest?.cost.unpriced_models} />
    </section>
  );
}

const tallyOf = ({ finished, failed, waits, waited_millis }: AwayDigest | DigestRow) =>
  [
    finished && `${plural(finished, "turn")} finished`,
    failed && `${plural(failed, "turn")} failed`,
    waits && `waited ${waited_millis < 60_000 ? "under a minute" : formatSpan(waited_millis)} for you`,
  ]
    .filter(Boolean)
    .join(" · ");

function Report({ digest, limit }: { digest: AwayDigest; limit?: number }) {
  const { since, cost, cost_since, sessions, tasks } = digest;
  const rows = [
    ...tasks.map((task) => <TaskRow key={task.id} task={task} />),
    ...sessions.map((row) => <Row key={row.session} row={row} />),
  ];
  if (rows.length === 0) return <p class="quiet">Nothing has happened since {formatMoment(since)}.</p>;
  return (
    <div class="card digest">
      <p>
        <strong>Since {formatSoon(since)}:</strong> {tallyOf(digest) || "no turn has ended"}
        {cost.responses > 0 && (
          <>
            {" · "}
            <Cost usd={cost.cost_usd} unpriced={cost.unpriced_models} />{" "}
            <span class="quiet">spent since {formatSoon(cost_since)}</span>
          </>
        )}
      </p>
      <ul>{rows.slice(0, limit)}</ul>
    </div>
  );
}

function TaskRow({ task }: { task: Task }) {
  return (
    <li class={toneOf(task)}>
      <span class="state">{task.status}</span>
      <a href={taskLink(task.id)}>
        <Words text={task.title} />
      </a>
      <p class="quiet">
        <Words text={[`Task ${task.id}`, placeOf(task), task.reason ?? task.branch].filter(Boolean).join(" · ")} />
      </p>
    </li>
  );
}

function Row({ row }: { row: DigestRow }) {
  const link = row.outcome === "ran" && row.waits === 0 ? conversationLink : sessionLink;
  return (
    <li class={tones[row.outcome]}>
      <span class="state">{row.outcome}</span>
      <a href={link(row.session)}>
        <Words text={row.title || row.session} />
      </a>
      {row.cost.responses > 0 && <Cost usd={row.cost.cost_usd} unpriced={row.cost.unpriced_models} />}
      {row.summary && (
        <p>
          <Words text={row.summary} />
        </p>
      )}
      <p class="quiet">
        <Words text={[row.project, row.agent, tallyOf(row)].filter(Boolean).join(" · ")} />
      </p>
    </li>
  );
}

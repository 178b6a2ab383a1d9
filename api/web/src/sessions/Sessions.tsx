import { computed, signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/useQuery";
import { StartAgent, StartDialog } from "../launch/StartAgent";
import { may } from "../state/access";
import { liveSessions, sessions } from "../state/board";
import { digestLink, tasksLink } from "../state/route";
import { tasksInUse } from "../tasks/needs";
import { matches } from "./describe";
import { SessionCard } from "./SessionCard";
import { StopSimulation } from "./Simulation";
import { Welcome } from "./Welcome";

const filter = signal("");
const showEnded = signal(false);
const words = computed(() => filter.value.toLowerCase().split(/\s+/).filter(Boolean));

const tally = computed(() => {
  const counts = { waiting: 0, error: 0, working: 0, starting: 0, idle: 0, ended: 0 };
  for (const { state } of liveSessions.value) counts[state]++;
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${count} ${state === "error" ? "failed" : state}`)
    .join(" · ");
});

export function Sessions() {
  return (
    <section aria-labelledby="sessions-title">
      <div class="section-head">
        <h2 id="sessions-title">Sessions</h2>
        <p class="quiet">{tally}</p>
        <div class="tools">
          <StopSimulation />
          {!tasksInUse.value && may("addTask") && <a href={tasksLink}>Hand off a task</a>}
          <a href={digestLink}>Digest</a>
          {(sessions.value.size > 0 || showEnded.value) && (
            <input
              type="search"
              aria-label="Filter sessions"
              aria-keyshortcuts="/"
              data-global
              placeholder="Filter"
              value={filter.value}
              onInput={(event) => (filter.value = event.currentTarget.value)}
            />
          )}
          <label class="toggle">
            <input type="checkbox" checked={showEnded.value} onChange={() => (showEnded.value = !showEnded.value)} />{" "}
            Show ended
          </label>
        </div>
      </div>
      <Live />
      <StartDialog />
      {showEnded.value && <Ended />}
    </section>
  );
}

function Live() {
  // A card that changes its place is taken out of the page for it, and so loses the focus.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && focused.isConnected && document.activeElement === document.body)
      focused.focus();
  });
  if (sessions.value.size === 0) return <Welcome />;
  const shown = [...sessions.value].filter(([, live]) => words.value.length === 0 || matches(live.value, words.value));
  if (shown.length === 0) return <p class="quiet">No live session matches the filter.</p>;
  return (
    <ul class="sessions" aria-label="Live sessions">
      {shown.map(([id, live]) => (
        <SessionCard key={id} live={live} />
      ))}
      {may("startSession") && (
        <li key="free" class="free">
          <StartAgent look="slot" />
        </li>
      )}
    </ul>
  );
}

const page = 60;

async function loadEnded() {
  const all = await call("listSessions", { params: { all: true } });
  return all.filter(({ state }) => state === "ended").sort((a, b) => Date.parse(b.since) - Date.parse(a.since));
}

function Ended() {
  const { data, failure } = useQuery(loadEnded, sessions.value);
  const [limit, setLimit] = useState(page);
  const all = useMemo(() => data?.map((session) => signal(session)), [data]);
  const shown = all?.filter((ended) => matches(ended.value, words.value));
  return (
    <>
      <div class="section-head">
        <h2>Ended</h2>
        <p class="quiet">{failure ?? (shown ? shown.length || "None" : "Loading…")}</p>
      </div>
      <ul class="sessions" aria-label="Ended sessions">
        {shown?.slice(0, limit).map((ended) => (
          <SessionCard key={ended.value.id} live={ended} />
        ))}
      </ul>
      {shown && shown.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + page)}>
          {shown.length - limit} older
        </button>
      )}
    </>
  );
}

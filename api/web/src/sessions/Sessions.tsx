import { computed, signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { StartAgent, StartDialog } from "../launch/StartAgent";
import { may } from "../state/access";
import { liveSessions, sessions } from "../state/board";
import { hasWorkers, machines } from "../state/machines";
import { choose, chosen, digestLink, tasksLink } from "../state/route";
import { tasksInUse } from "../tasks/needs";
import { plural } from "../text/format";
import { mostUrgent } from "./bound";
import { matches } from "./describe";
import { SessionCard } from "./SessionCard";
import { StopSimulation } from "./Simulation";
import { Welcome } from "./Welcome";

const filter = signal("");
const showEnded = signal(false);
const words = computed(() => filter.value.toLowerCase().split(/\s+/).filter(Boolean));

const wanted = computed(() => {
  const [machine, typed] = [chosen("machine"), words.value];
  return (session: Session) => (!machine || session.machine === machine) && (typed.length === 0 || matches(session, typed));
});

/** A hub draws this many cards at first, and as many more on request. */
const step = 120;
const limit = signal(step);

/** The count and the ids as one text, so that a patch which changes nobody's place redraws only its own card. */
const drawn = computed(() => {
  const matching = liveSessions.value.filter(wanted.value);
  const shown = matching.some(({ relayed }) => relayed) ? mostUrgent(matching, limit.value) : matching;
  return [matching.length, ...shown.map(({ id }) => id)].join(" ");
});

const tally = computed(() => {
  const counts = { waiting: 0, error: 0, working: 0, starting: 0, idle: 0, ended: 0, unreachable: 0 };
  for (const { state, unreachable } of liveSessions.value) counts[unreachable ? "unreachable" : state]++;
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
          <MachineFilter />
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

function MachineFilter() {
  const machine = chosen("machine");
  if (!hasWorkers.value && !machine) return null;
  const names = new Set([...machines.value.map(({ name }) => name), machine].filter(Boolean));
  return (
    <select aria-label="Only the machine" value={machine} onChange={(event) => choose("machine", event.currentTarget.value)}>
      <option value="">All machines</option>
      {[...names].map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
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
  const [matching, ...shown] = drawn.value.split(" ");
  const hidden = Number(matching) - shown.length;
  if (shown.length === 0) return <p class="quiet">No live session matches the filter.</p>;
  return (
    <>
      <ul class="sessions" aria-label="Live sessions">
        {shown.map((id) => {
          const live = sessions.value.get(id);
          return live && <SessionCard key={id} live={live} />;
        })}
        {may("startSession") && (
          <li key="free" class="free">
            <StartAgent look="slot" />
          </li>
        )}
      </ul>
      {hidden > 0 && (
        <button type="button" class="more" onClick={() => (limit.value += step)}>
          {plural(hidden, "more session")}; those that need you come first
        </button>
      )}
    </>
  );
}

const page = 60;

async function loadEnded() {
  const all = await call("listSessions", { params: { all: true } });
  return all.filter(({ state }) => state === "ended").sort((a, b) => Date.parse(b.since) - Date.parse(a.since));
}

function Ended() {
  const { data, failure } = useQuery(loadEnded, sessions.value);
  const [most, setMost] = useState(page);
  const all = useMemo(() => data?.map((session) => signal(session)), [data]);
  const shown = all?.filter((ended) => wanted.value(ended.value));
  return (
    <>
      <div class="section-head">
        <h2>Ended</h2>
        <p class="quiet">{failure ?? (shown ? shown.length || "None" : "Loading…")}</p>
      </div>
      <ul class="sessions" aria-label="Ended sessions">
        {shown?.slice(0, most).map((ended) => (
          <SessionCard key={ended.value.id} live={ended} />
        ))}
      </ul>
      {shown && shown.length > most && (
        <button type="button" class="more" onClick={() => setMost(most + page)}>
          {shown.length - most} older
        </button>
      )}
    </>
  );
}

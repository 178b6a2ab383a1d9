import { useCallback, useEffect, useMemo, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { Event } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { now } from "../state/clock";
import { formatDay } from "../text/format";
import { rowsOf } from "./rows";
import { TimelineRow } from "./TimelineRow";

const limit = 100;

/** A stretch of a session's events without a hole, in commit order. */
interface Stretch {
  events: Event[];
  /** There may be older ones. */
  partial: boolean;
}

async function withNewer(id: string, last?: Stretch): Promise<Stretch> {
  const after = last?.events.at(-1)?.n;
  if (last && after) {
    const newer = await call("listEvents", { params: { id, after, limit } });
    if (newer.length === 0) return last;
    // A full page may not reach from what is here to the present.
    if (newer.length < limit) return { ...last, events: [...last.events, ...newer] };
  }
  const events = await call("listEvents", { params: { id, limit } });
  return { events, partial: events.length === limit };
}

async function withOlder(id: string, { events }: Stretch): Promise<Stretch> {
  const older = await call("listEvents", { params: { id, before: events[0]?.n, limit } });
  return { events: [...older, ...events], partial: older.length === limit };
}

export function Timeline({ id, version }: { id: string; version: unknown }) {
  const wantsOlder = useRef(false);
  const load = useCallback(
    async (last?: Stretch) => {
      const stretch = await withNewer(id, last);
      if (!wantsOlder.current) return stretch;
      wantsOlder.current = false;
      return withOlder(id, stretch);
    },
    [id],
  );
  const { data, failure, reload } = useQuery(load, version);
  // An event that arrives late changes nothing on the board, so no patch announces it.
  useEffect(() => now.subscribe(reload), [reload]);
  const list = useMemo(() => {
    let day = formatDay(Date.now());
    return rowsOf(data?.events ?? []).map((row) => {
      const newDay = day !== (day = formatDay(row.event.at));
      return <TimelineRow key={row.event.id} {...row} day={newDay ? day : undefined} />;
    });
  }, [data]);
  const showOlder = () => {
    wantsOlder.current = true;
    reload();
  };
  return (
    <section class="card" aria-labelledby="timeline-title">
      <h2 id="timeline-title">
        Timeline <span class="quiet">newest first</span>
      </h2>
      {failure && <p class="failure">{failure}</p>}
      <ol class="timeline">{list}</ol>
      {data?.partial && (
        <button type="button" class="more" onClick={showOlder}>
          Show older events
        </button>
      )}
    </section>
  );
}

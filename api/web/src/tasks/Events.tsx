import { useCallback, useState } from "preact/hooks";
import { call } from "../api/client";
import type { TaskEvent } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Failure } from "../shell/Failure";
import { Pages } from "../shell/Pages";
import { chatLink, taskLink } from "../state/route";
import { topics } from "../state/topics";
import { formatSoon } from "../text/format";
import { Words } from "../text/Text";

const limit = 50;

const toneOf = (kind: string) =>
  /failed|rejected|blocked/.test(kind) ? "error" : /passed|approved|done/.test(kind) ? "done" : "idle";

/** Newest first. A task's own list does not name the task. */
export function EventRows({ events, own }: { events: TaskEvent[]; own?: boolean }) {
  return (
    <ol class="rows task-events">
      {events.toReversed().map(({ id, at, kind, task, session, by, text }) => (
        <li key={id} class={toneOf(kind)}>
          <time class="quiet" dateTime={at}>
            {formatSoon(at)}
          </time>
          <span class="grow">
            {task && !own && <a href={taskLink(task)}>#{task}</a>}{" "}
            <span class="state">{kind.replaceAll(/[._]/g, " ")}</span> <Words text={text ?? ""} />{" "}
            <span class="quiet">{by && <Words text={`by ${by}`} />}</span>{" "}
            {session && <a href={chatLink(session)}>chat</a>}
          </span>
        </li>
      ))}
    </ol>
  );
}

export function EventsView() {
  const [trail, setTrail] = useState<string[]>([]);
  const before = trail.at(-1);
  const load = useCallback(() => call("listTaskEvents", { params: { before, limit } }), [before]);
  const { latest: events, failure } = useQuery(load, topics.tasks.value);
  return (
    <section class="card" aria-labelledby="events-title">
      <h2 id="events-title">
        Events <span class="quiet">newest first</span>
      </h2>
      <Failure text={failure} />
      {events?.length === 0 && <p class="quiet">None.</p>}
      <EventRows events={events ?? []} />
      <Pages trail={trail} next={events?.length === limit ? events[0]?.id : undefined} onChange={setTrail} />
    </section>
  );
}

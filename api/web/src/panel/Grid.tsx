import { computed, type ReadonlySignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Session } from "../api/schema.gen";
import { Critter, poseOf } from "../critter/Critter";
import { mostUrgent } from "../sessions/bound";
import { nameOf, stateOf, toneOf } from "../sessions/describe";
import { Doing } from "../sessions/Doing";
import { liveSessions, sessions } from "../state/board";
import { choose } from "../state/route";
import { Words } from "../text/Text";
import { gap, layOut } from "./layout";

/** From this size of a critter, its tile has room to say what the session does. */
const roomy = 100;
/** With this many ems below its critter, a name may take two lines. */
const tall = 5;

/** The ids as one text, so that a patch which changes nobody's place redraws only its own tile. */
function idsOf(room: number): string {
  const kept = new Set(mostUrgent(liveSessions.value, room));
  return liveSessions.value.flatMap((session) => (kept.has(session) ? [session.id] : [])).join(" ");
}

export function Grid() {
  const box = useRef<HTMLDivElement>(null);
  const [[width, height], setSize] = useState([0, 0]);
  const [extraPages, setExtraPages] = useState(0);
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const measure = () => setSize([element.clientWidth, element.clientHeight]);
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const count = sessions.value.size;
  const { columns, rows, critter } = layOut(count, width, height);
  const places = columns * rows * (1 + extraPages);
  const room = count > places ? places - 1 : count;
  const ids = useMemo(() => computed(() => idsOf(room)), [room]).value.split(" ");
  const rowHeight = Math.floor((height + gap) / rows) - gap;
  const fontSize = Math.max(12, critter / 12 + 6);
  const style = {
    gap,
    fontSize,
    gridTemplateColumns: `repeat(${columns}, 1fr)`,
    gridAutoRows: `${rowHeight}px`,
    "--critter": `${critter}px`,
  };
  return (
    <div ref={box} class="panel-grid">
      {width > 0 && (
        // eslint-disable-next-line no-restricted-syntax -- Preact sets an object through the CSSOM, which the policy allows.
        <ul aria-label="Live sessions" class={rowHeight - critter >= tall * fontSize ? "tall" : ""} style={style}>
          {ids.map((id) => {
            const live = sessions.value.get(id);
            return live && <Tile key={id} live={live} detailed={critter >= roomy} />;
          })}
          {count > room && (
            <li>
              <button type="button" class="panel-tile more" onClick={() => setExtraPages(extraPages + 1)}>
                {count - room} more
              </button>
            </li>
          )}
        </ul>
      )}
    </div>
  );
}

function Tile({ live, detailed }: { live: ReadonlySignal<Session>; detailed: boolean }) {
  const session = live.value;
  return (
    <li>
      <button
        type="button"
        class={`panel-tile ${toneOf(session)} ${session.unseen ? "unseen" : ""} ${detailed ? "detailed" : ""}`}
        onClick={() => choose("session", session.id)}
      >
        {/* Only who needs you moves, so a calm panel draws nothing. */}
        <Critter pose={poseOf(session)} of={session} still={toneOf(session) !== "waiting"} />
        <strong>
          <Words text={nameOf(session)} />
        </strong>
        <span class="state">{stateOf(session)}</span>
        {detailed && <Doing session={session} />}
      </button>
    </li>
  );
}

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Session } from "../api/schema.gen";
import { Critter, poseOf } from "../critter/Critter";
import { entries } from "../inbox/entries";
import { markSeen } from "../inbox/notices";
import { useSteady } from "../inbox/useSteady";
import { MachineTag } from "../machines/MachineTag";
import { CardAge } from "../phone/CardAge";
import { focus } from "../sessions/Controls";
import { ending, hasUnseen, nameOf, stateOf, toneOf } from "../sessions/describe";
import { Doing } from "../sessions/Doing";
import { Requests, Warnings } from "../sessions/Needs";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { workerOf } from "../state/machines";
import { attempt } from "../state/messages";
import { choose } from "../state/route";
import { Words } from "../text/Text";

const replyLength = 400;

export const closeSession = () => choose("session", "");

/** One session in place of the grid, which returns when its last request has left or it has ended. */
export function OpenSession({ id }: { id: string }) {
  const session = sessions.value.get(id)?.value;
  const first = entries.value.find(({ brief }) => brief.session === id);
  const asks = first !== undefined;
  const asked = useRef(false);
  const gone = !session;
  useEffect(() => {
    if (asks) asked.current = true;
    else if (asked.current || gone) closeSession();
  }, [asks, gone]);
  // The next request must not come up with its beginning scrolled out of sight.
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [first]);
  return (
    <div class="panel-session">
      {session && <Head session={session} />}
      <Requests id={id} />
      {session && <Details session={session} asks={asks} />}
    </div>
  );
}

function Head({ session }: { session: Session }) {
  return (
    <div class={`card-head ${toneOf(session)}`}>
      <Critter pose={poseOf(session)} of={session} size="small" still />
      <div class="identity">
        <h2>
          <Words text={nameOf(session)} />
        </h2>
        <p class="quiet">
          <span class="state">{stateOf(session)}</span> <CardAge at={session.since} /> <MachineTag of={session} />
          <Words text={` · ${[session.project, session.agent].filter(Boolean).join(" · ")}`} />
        </p>
      </div>
    </div>
  );
}

function Details({ session, asks }: { session: Session; asks: boolean }) {
  const { id, can, state, last_reply } = session;
  const worker = workerOf(session);
  const card = useRef<HTMLDivElement>(null);
  // The second half of a double tap on a tile must stop nothing.
  const steady = useSteady(card);
  const offer = (label: string, act: () => void) => (
    <button key={label} type="button" aria-disabled={!steady} onClick={act}>
      {label}
    </button>
  );
  const stoppable = can.includes("stop") && may("stopSession", worker) && (state === "working" || state === "waiting");
  return (
    <div ref={card} class="panel-details">
      <Warnings session={session} />
      {!asks && <Doing session={session} />}
      {!asks && last_reply && (
        <p class="card">
          <Words text={ending(last_reply, replyLength)} />
        </p>
      )}
      <div class="actions">
        {stoppable && offer("Stop", () => attempt(call("stopSession", { params: { id }, key: newKey() })))}
        {can.includes("focus") && may("focusSession", worker) && offer("Go to its terminal", () => attempt(focus(id)))}
        {hasUnseen(session) &&
          may("markSeen", worker) &&
          offer("Mark seen", () => {
            markSeen(session);
            closeSession();
          })}
      </div>
    </div>
  );
}

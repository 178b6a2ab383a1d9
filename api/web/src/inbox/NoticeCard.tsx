import { useCallback, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { Message, Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { poseOf } from "../critter/Critter";
import { Composer, takesMessages } from "../send/Composer";
import { progressOf, statuses } from "../send/describe";
import { focus } from "../sessions/Controls";
import { budgetOf, reasonOf, watchdogOf } from "../sessions/describe";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { workerOf } from "../state/machines";
import { attempt, say } from "../state/messages";
import { usageLink } from "../state/route";
import { Clamp } from "../text/Clamp";
import { Markdown } from "../text/Markdown";
import { Words } from "../text/Text";
import { CardHead } from "./CardHead";
import { closeReply, markSeen, noticeOf, openReply, replying } from "./notices";
import { useSteady } from "./useSteady";

const headlines = {
  done: "Finished",
  error: "Failed",
  waiting: "Waiting in its terminal",
  budget: "Budget",
  watchdog: "May be stuck",
};

export function NoticeCard({ session }: { session: Session }) {
  const card = useRef<HTMLElement>(null);
  const steady = useSteady(card);
  const kind = noticeOf(session) ?? "done";
  const budget = kind === "budget" ? budgetOf(session.budget) : undefined;
  const watchdog = kind === "watchdog" ? watchdogOf(session) : undefined;
  const why = budget ? session.budget_note : kind === "watchdog" ? session.watchdog_note : reasonOf(session);
  const heading = `notice-${session.id}`;
  const replies = replying.value.includes(session);
  return (
    <article
      ref={card}
      class={`card notice ${budget?.tone ?? (kind === "watchdog" ? "waiting" : kind)}`}
      aria-labelledby={heading}
      tabIndex={-1}
      data-item
    >
      <CardHead id={heading} session={session} pose={poseOf(session)} at={session.since}>
        <span class="state">{budget?.words ?? watchdog ?? headlines[kind]}</span>
      </CardHead>
      {kind === "done" ? (
        <Reply session={session} />
      ) : (
        <p>
          <Words text={why || "No reason was given."} />
        </p>
      )}
      {kind === "waiting" && <p class="quiet">Only its terminal can answer this.</p>}
      {kind === "waiting" && session.can.includes("focus") && may("focusSession") && (
        <div class="actions">
          <button type="button" aria-disabled={!steady} onClick={() => attempt(focus(session.id))}>
            Go to its terminal
          </button>
        </div>
      )}
      {replies && <ReplyForm session={session} />}
      {kind !== "waiting" && may("markSeen", workerOf(session)) && !replies && (
        <div class="actions">
          {budget && <a href={usageLink}>Budgets</a>}
          {!budget && takesMessages(session) && (
            <button type="button" aria-disabled={!steady} aria-keyshortcuts="r" onClick={() => openReply(session)}>
              Reply
            </button>
          )}
          <button type="button" aria-disabled={!steady} aria-keyshortcuts="s" onClick={() => markSeen(session)}>
            Mark seen
          </button>
        </div>
      )}
    </article>
  );
}

function ReplyForm({ session }: { session: Session }) {
  const live: Session = sessions.value.get(session.id)?.value ?? { ...session, state: "ended" };
  const { id } = session;
  const load = useCallback(() => call("getSession", { params: { id } }), [id]);
  const caveat = useQuery(load, live.can.join()).data?.send_caveat;
  const onSent = (message: Message) => {
    closeReply(session);
    say([statuses[message.status], progressOf(message)].filter(Boolean).join(" · "));
    // A delivered message starts a turn, which clears the notice by itself.
    if (message.status === "queued" && noticeOf(live) === noticeOf(session)) markSeen(session);
  };
  return <Composer session={live} caveat={caveat} onSent={onSent} onCancel={() => closeReply(session)} />;
}

/** The board has only the reply's end. */
function Reply({ session: { id, last_reply } }: { session: Session }) {
  const load = useCallback(() => call("getSession", { params: { id } }), [id]);
  const text = useQuery(load, last_reply).data?.reply || last_reply;
  if (!text) return <p class="quiet">It left no reply.</p>;
  return (
    <Clamp whole="the whole reply" tail>
      <Markdown text={text} />
    </Clamp>
  );
}

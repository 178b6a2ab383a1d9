import { useCallback, useRef } from "preact/hooks";
import { call } from "../api/client";
import type { Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { poseOf } from "../critter/Critter";
import { may } from "../state/access";
import { Clamp } from "../text/Clamp";
import { Markdown } from "../text/Markdown";
import { Words } from "../text/Text";
import { CardHead } from "./CardHead";
import { markSeen, noticeOf } from "./notices";
import { useSteady } from "./useSteady";

const headlines = { done: "Finished", error: "Failed", waiting: "Waiting in its terminal" };

export function NoticeCard({ session }: { session: Session }) {
  const card = useRef<HTMLElement>(null);
  const steady = useSteady(card);
  const kind = noticeOf(session) ?? "done";
  const heading = `notice-${session.id}`;
  return (
    <article ref={card} class={`card notice ${kind}`} aria-labelledby={heading} tabIndex={-1} data-item>
      <CardHead id={heading} session={session} pose={poseOf(session)} at={session.since}>
        <span class="state">{headlines[kind]}</span>
      </CardHead>
      {kind === "done" ? (
        <Reply session={session} />
      ) : (
        <p>
          <Words text={session.reason || "No reason was given."} />
        </p>
      )}
      {kind === "waiting" && <p class="quiet">Only its terminal can answer this.</p>}
      {kind !== "waiting" && may("markSeen") && (
        <div class="actions">
          <button type="button" aria-disabled={!steady} aria-keyshortcuts="s" onClick={() => markSeen(session)}>
            Mark seen
          </button>
        </div>
      )}
    </article>
  );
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

import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Request, Session } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { workerOf } from "../state/machines";
import { Exact, Words } from "../text/Text";
import { Actions } from "./Actions";
import { CardHead } from "./CardHead";
import { dismiss, type Entry } from "./entries";
import { RequestBody } from "./RequestBody";
import { Unsent } from "./Unsent";
import { useArmed, useSteady } from "./useSteady";

export function RequestCard({ entry }: { entry: Entry }) {
  const { brief } = entry;
  const card = useRef<HTMLElement>(null);
  const steady = useSteady(card);
  // A card can outlive its session.
  const lastSession = useRef(sessions.value.get(brief.session)?.value);
  const session = (lastSession.current = sessions.value.get(brief.session)?.value ?? lastSession.current);
  const away = session?.unreachable === true;
  const load = useCallback(
    async (last?: Request) => last ?? call("getRequest", { params: { id: brief.id } }),
    [brief.id],
  );
  const { data: request, failure, reload } = useQuery(load, away);
  const readable = useArmed(request !== undefined);

  const answerable = may("answerRequest") && session?.can.includes("answer");
  const settled = entry.outcome.value !== "" && !entry.unsent.value;
  const heading = `request-${brief.id}`;

  return (
    <article
      ref={card}
      class={`card request ${brief.danger ? "danger" : ""} ${settled ? "settled" : ""} ${away ? "unreachable" : ""}`}
      aria-labelledby={heading}
      tabIndex={-1}
      data-item
    >
      <CardHead
        id={heading}
        session={session ?? { id: brief.session, title: "", project: "", agent: "" }}
        pose="waiting"
        at={brief.opened_at}
      >
        <Words text={headline(request ?? brief)} />
      </CardHead>
      {request ? (
        <RequestBody request={request} entry={entry} answerable={Boolean(answerable) && !settled} />
      ) : (
        <pre class="command">
          <Exact text={brief.summary} />
        </pre>
      )}
      {/* The outcome covers the actions, so the card keeps its height. */}
      <div class="footer">
        <div class="open-part">
          {!request && failure && !away && (
            <p class="failure" role="alert">
              The details did not load. {failure}{" "}
              <button type="button" class="link" onClick={reload}>
                Try again
              </button>
            </p>
          )}
          {answerable ? (
            <Actions entry={entry} request={request ?? brief} armed={readable} steady={steady} worker={workerOf(session)} />
          ) : (
            <p class="quiet">
              <Words text={whyNotHere(session)} />
            </p>
          )}
          {request?.blocking && request.expires_at && !settled && <Countdown until={request.expires_at} />}
          <Unsent entry={entry} />
          {entry.failure.value && !settled && <Failure text={entry.failure.value} />}
        </div>
        {settled && <Outcome entry={entry} />}
      </div>
    </article>
  );
}

function whyNotHere(session: Session | undefined): string {
  const worker = workerOf(session);
  if (session?.unreachable) return `${worker} is unreachable, so this cannot be answered from here now.`;
  if (!may("answerRequest")) return "This browser may look, but not answer.";
  return may("answerRequest", worker) ? "Answer this in its terminal." : `${worker} lets its hub look, but not answer.`;
}

function headline({ kind, tool, command, diff, subagent }: Request): string {
  const subject = (verb: string) => (subagent ? `Subagent ${subagent} ${verb.toLowerCase()}` : verb);
  if (kind === "question") return `${subject("Has")} a question`;
  if (kind === "dialog") return "Shows a dialog";
  if (kind === "plan") return `${subject("Has")} a plan for you to approve`;
  if (command) return `${subject("Wants")} to run a command`;
  if (diff) return `${subject("Wants")} to change a file`;
  return `${subject("Wants")} to use ${tool}`;
}

function Countdown({ until }: { until: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <p class="quiet">
      Held for <strong role="timer">{Math.max(0, Math.ceil((Date.parse(until) - now) / 1000))} s</strong> more. Its
      terminal shows no dialog until then.
    </p>
  );
}

function Failure({ text }: { text: string }) {
  return (
    <p class="failure" role="alert">
      <Words text={text} />
    </p>
  );
}

function Outcome({ entry }: { entry: Entry }) {
  return (
    <div class="outcome">
      <p>
        <Words text={entry.outcome.value} />
      </p>
      {entry.failure.value && <Failure text={entry.failure.value} />}
      {entry.typed && (
        <figure>
          <figcaption class="quiet">You had typed</figcaption>
          <pre>{entry.typed}</pre>
        </figure>
      )}
      {entry.lingers && (
        <button type="button" aria-keyshortcuts="s" onClick={() => dismiss(entry)}>
          Dismiss
        </button>
      )}
    </div>
  );
}

import { useCallback, useEffect, useRef } from "preact/hooks";
import { call, newKey } from "../api/client";
import type { Session, SessionDetail } from "../api/schema.gen";
import { useQuery } from "../api/useQuery";
import { Critter, poseOf } from "../critter/Critter";
import { markSeen } from "../inbox/notices";
import { MachineTag } from "../machines/MachineTag";
import { HatButton } from "../order/hats";
import { Outbox } from "../send/Outbox";
import { Facts } from "../shell/Facts";
import { may } from "../state/access";
import { sessions } from "../state/board";
import { visible } from "../state/clock";
import { workerOf } from "../state/machines";
import { attempt } from "../state/messages";
import { boardLink, conversationLink, evalLink } from "../state/route";
import { TaskOfSession } from "../tasks/TaskOfSession";
import { TerminalCard } from "../terminal/TerminalCard";
import { useFollow } from "../terminal/useFollow";
import { Age } from "../text/Age";
import { Clamp } from "../text/Clamp";
import { formatDollars, formatMoment, formatTime, shellWords } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Exact, Words } from "../text/Text";
import { Cost, Unpriced } from "../usage/Cost";
import { SharedFiles } from "./Collisions";
import { Controls } from "./Controls";
import { contextOf, hasConversation, hasUnseen, nameOf, stateOf, toneOf } from "./describe";
import { Doing } from "./Doing";
import { Requests, Warnings } from "./Needs";
import { Timeline } from "./Timeline";

export function SessionView({ id }: { id: string }) {
  const load = useCallback(() => call("getSession", { params: { id } }), [id]);
  const live = sessions.value.get(id)?.value;
  const { data: detail, latest, failure, reload } = useQuery(load, live);
  const session = live ?? latest;
  useSeenOnOpening(session);
  useFollow(id, detail);

  return (
    <>
      <a class="back" href={boardLink} aria-keyshortcuts="Escape" data-global>
        ← Board
      </a>
      {!session && <h1>{failure ? <Words text={failure} /> : "Loading…"}</h1>}
      {!session && failure && (
        <p>
          Its conversation may still be <a href={conversationLink(id)}>in the history</a>.
        </p>
      )}
      {session && <Head session={session} />}
      {session && <Controls session={session} onChange={reload} />}
      {session && <Warnings session={session} />}
      <SharedFiles files={latest?.shared_files} />
      {session && <Requests id={session.id} />}
      {session && <TerminalCard session={session} />}
      {session && (
        <div class="columns">
          <div class="side">
            <section class="card" aria-labelledby="facts-title">
              <h2 id="facts-title">Facts</h2>
              <SessionFacts session={session} detail={detail} />
              <Unpriced models={session.unpriced_models} />
              {hasConversation(session) && <a href={conversationLink(session.id)}>Read the whole conversation</a>}
              <a href={evalLink("episodes", { session: session.id })}>See its episodes</a>
            </section>
            {detail && <Evidence detail={detail} />}
          </div>
          <div class="wide">
            {detail?.reply && (
              <section class="card" aria-labelledby="reply-title">
                <h2 id="reply-title">Last reply</h2>
                <Clamp whole="the whole reply" tail>
                  <Markdown text={detail.reply} />
                </Clamp>
              </section>
            )}
            <Outbox
              session={session}
              caveat={detail?.send_caveat}
              messages={detail?.messages ?? []}
              onChange={reload}
            />
            <Timeline id={session.id} version={live} />
          </div>
        </div>
      )}
    </>
  );
}

/** A turn that ends later stays unseen, since the page may be open with nobody before it. */
function useSeenOnOpening(session: Session | undefined) {
  const opened = useRef(false);
  const looking = visible.value;
  useEffect(() => {
    if (opened.current || !session || !looking) return;
    opened.current = true;
    if (hasUnseen(session) && may("markSeen", workerOf(session))) markSeen(session);
  }, [session, looking]);
}

function Head({ session }: { session: Session }) {
  const { id, state } = session;
  const stoppable = session.can.includes("stop") && may("stopSession") && (state === "working" || state === "waiting");
  return (
    <div class={`session-head ${toneOf(session)}`}>
      <span class="portrait">
        <Critter pose={poseOf(session)} of={session} size="large" />
        <HatButton session={session} />
      </span>
      <div>
        <h1>
          <Words text={nameOf(session)} />
        </h1>
        <p>
          <MachineTag of={session} />
          <span class="state">{stateOf(session)}</span> · <Age at={session.since} /> <TaskOfSession of={session} />
        </p>
        <Doing session={session} />
      </div>
      {hasUnseen(session) && may("markSeen", workerOf(session)) && (
        <button type="button" aria-keyshortcuts="s" data-global onClick={() => markSeen(session)}>
          Mark seen
        </button>
      )}
      {stoppable && (
        <button
          type="button"
          disabled={session.stopping}
          onClick={() => attempt(call("stopSession", { params: { id }, key: newKey() }))}
        >
          {session.stopping ? "Stopping…" : "Stop turn"}
        </button>
      )}
    </div>
  );
}

function SessionFacts({ session, detail }: { session: Session; detail?: SessionDetail }) {
  return (
    <Facts
      rows={{
        Project: session.project,
        Folder: session.cwd && <Exact text={session.cwd} />,
        Branch: session.branch,
        Model: session.model,
        Effort: session.effort,
        Mode: session.mode,
        Context: session.context_used ? contextOf(session) : undefined,
        Cost: (session.cost_usd || session.unpriced_models?.length) && (
          <Cost usd={session.cost_usd || null} unpriced={session.unpriced_models} />
        ),
        ...(detail?.agent_cost_usd ? { "Agent says": formatDollars(detail.agent_cost_usd) } : {}),
        Subagents: session.subagents?.map(({ name }) => name).join(", ") || "none",
        Agent: `${session.agent} ${detail?.agent_version ?? ""}`,
        Origin: session.origin,
        ...(session.pin ? { Pin: String(session.pin) } : {}),
        Machine: session.machine,
        Process: detail?.pid,
        Started: formatMoment(session.started_at),
        Id: <Exact text={session.id} />,
        Transcript: detail?.transcript && <Exact text={detail.transcript} />,
        ...(detail?.resume_command
          ? { "To resume": <Exact text={resumeCommand(session.cwd, detail.resume_command)} /> }
          : {}),
      }}
    />
  );
}

const resumeCommand = (folder: string, command: string[]) =>
  [folder && shellWords(["cd", folder]), shellWords(command)].filter(Boolean).join(" && ");

function Evidence({ detail: { evidence } }: { detail: SessionDetail }) {
  const rows = evidence.map(
    ({ source, says, at }) =>
      [
        source,
        <>
          <Words text={says} />{" "}
          <time class="quiet" dateTime={at} title={formatMoment(at)}>
            {formatTime(at)}
          </time>
        </>,
      ] as const,
  );
  return (
    <section class="card" aria-labelledby="evidence-title">
      <h2 id="evidence-title">Evidence</h2>
      <p class="quiet">The newest signal from each source.</p>
      <Facts rows={Object.fromEntries(rows)} />
    </section>
  );
}

import type { ReadonlySignal } from "@preact/signals";
import type { Session } from "../api/schema.gen";
import { Critter, poseOf } from "../critter/Critter";
import { MachineTag } from "../machines/MachineTag";
import { Grip, moveByKey } from "../order/Grip";
import { HatButton } from "../order/hats";
import { CardAge } from "../phone/CardAge";
import { may } from "../state/access";
import { homeLink } from "../state/route";
import { plural } from "../text/format";
import { Words } from "../text/Text";
import { Cost } from "../usage/Cost";
import { Collision } from "./Collisions";
import { ContextMeter } from "./ContextMeter";
import { budgetOf, ending, nameOf, stateOf, toneOf, watchdogOf } from "./describe";
import { Doing } from "./Doing";

const charactersPerLine = 44;

export function SessionCard({ live }: { live: ReadonlySignal<Session> }) {
  const session = live.value;
  const { subagents } = session;
  const budget = budgetOf(session.budget);
  const unpriced = session.unpriced_models?.length ? `no price for ${session.unpriced_models.join(", ")}` : "";
  const model = session.unpriced_models?.includes(session.model) ? "" : session.model || "model unknown";
  const movable = session.state !== "ended" && !session.relayed && may("moveSession");
  return (
    <li data-session={session.id} onKeyDown={movable ? (event) => moveByKey(session, event) : undefined}>
      <a class={`card session ${toneOf(session)}`} href={homeLink(session)} data-item>
        <Critter pose={poseOf(session)} of={session} />
        <div class="identity">
          <div class="title">
            <h3>
              <Words text={nameOf(session)} />
            </h3>
            <CardAge at={session.since} />
          </div>
          <div class="title">
            <p class="quiet">
              <MachineTag of={session} />
              <Words text={[session.project || "project unknown", session.branch].filter(Boolean).join(" · ")} />
            </p>
            {session.cost_usd || unpriced ? (
              <Cost usd={session.cost_usd || null} unpriced={session.unpriced_models} />
            ) : null}
          </div>
          <p>
            <span class="state">{stateOf(session)}</span>
            {session.watchdog && (
              <span class="waiting" title={session.watchdog_note}>
                {" · "}
                <span class="state">{watchdogOf(session)}</span>
              </span>
            )}
            {budget && (
              <span class={budget.tone} title={session.budget_note}>
                {" · "}
                <span class="state">{budget.words}</span>
              </span>
            )}
            {session.queued ? <span class="quiet"> · {session.queued} queued</span> : null}
            {session.pin ? <span class="quiet"> · pin {session.pin}</span> : null}
            {subagents?.length ? (
              <span class="quiet">
                {" · "}
                <Words
                  text={`${plural(subagents.length, "subagent")}: ${subagents.map(({ name }) => name).join(", ")}`}
                />
              </span>
            ) : null}
          </p>
        </div>
        <div class="latest">
          <Latest session={session} />
        </div>
        <p class="settings quiet">
          <span>
            <span class="tag">{session.agent}</span>{" "}
            <Words text={[unpriced, model, session.effort, session.mode].filter(Boolean).join(" · ")} />
          </span>
          <ContextMeter session={session} />
        </p>
      </a>
      <HatButton session={session} tabIndex={-1} />
      {movable && <Grip session={session} />}
    </li>
  );
}

/** What it does, asks or stopped for, above what it last said. */
function Latest({ session }: { session: Session }) {
  const lines = (session.tool || session.reason || session.requests ? 1 : 2) - (session.collision ? 1 : 0);
  const reply = lines > 0 && ending(session.last_reply ?? "", lines * charactersPerLine);
  return (
    <>
      <Collision session={session} />
      <Doing session={session} />
      {reply && (
        <p class="reply quiet">
          <Words text={reply} />
        </p>
      )}
    </>
  );
}

import type { Task } from "../api/schema.gen";
import { Critter, poseOf } from "../critter/Critter";
import { CardAge } from "../phone/CardAge";
import { stateOf as sessionStateOf, toneOf as sessionToneOf } from "../sessions/describe";
import { Doing } from "../sessions/Doing";
import { sessions } from "../state/board";
import { taskLink } from "../state/route";
import { formatDollars } from "../text/format";
import { Words } from "../text/Text";
import { atWork, castOf, placeOf, stateOf, toneOf } from "./describe";
import { Marks } from "./Marks";

/** Its reviewer or its worker, while that is at work or waits for an answer. */
function busySession(task: Task) {
  const session = sessions.value.get(task.review_session ?? task.session)?.value;
  return session && (session.state === "waiting" || (atWork(task) && session.state !== "idle")) ? session : undefined;
}

export function Activity({ task }: { task: Task }) {
  const session = busySession(task);
  if (!session) return null;
  return (
    <div class={`activity ${sessionToneOf(session)}`}>
      <Critter pose={poseOf(session)} of={session} size="small" />
      <div>
        <p>
          <span class="quiet">{task.review_session ? "Reviewer" : "Worker"}:</span>{" "}
          <span class="state">{sessionStateOf(session)}</span>
        </p>
        <Doing session={session} />
      </div>
    </div>
  );
}

export function TaskCard({ task }: { task: Task }) {
  const { id, title, reason, priority, parent, cost_usd, pull_request } = task;
  const asks = busySession(task)?.state === "waiting";
  return (
    <li>
      <a class={`card task ${toneOf(task)} ${asks ? "asks" : ""}`} href={taskLink(id)} data-item>
        <h3>
          <span class="quiet">#{id}</span> <Words text={title} />
        </h3>
        <div class="title">
          <p>
            <span class="state">
              <Words text={stateOf(task)} />
            </span>{" "}
            {task.needs && task.status === "done" && <span class="count">new</span>}
          </p>
          <CardAge at={task.finished_at ?? task.updated_at} />
        </div>
        {reason && task.step !== "merge" && (
          <p class="reason">
            <Words text={reason} />
          </p>
        )}
        <Activity task={task} />
        <p class="marks">
          <Marks task={task} />
          {pull_request && <span class="mark">PR {pull_request.number}</span>}
        </p>
        <p class="marks quiet">
          <span class={`tag ${priority < 2 ? "urgent" : ""}`}>P{priority}</span>
          <span>
            <Words
              text={[castOf(task), placeOf(task), parent && `in #${parent}`, cost_usd && formatDollars(cost_usd)]
                .filter(Boolean)
                .join(" · ")}
            />
          </span>
        </p>
      </a>
    </li>
  );
}
